#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "services/store/records.h"

namespace tactus {

inline constexpr size_t kMaxCheckpoints = 64;

struct RetainedCheckpoint {
  CheckpointRecord record;
  // Of the journal from it to the next.
  int64_t journal_bytes = 0;
};

// The frames of the checkpoints that can go, from a list with the oldest first. The journal before the oldest
// that stays can go too. When space is short, checkpoints in the middle go first, since that loses no tick.
std::vector<int64_t> CheckpointsToDrop(std::vector<RetainedCheckpoint> checkpoints,
                                       const Retention& retention);

}  // namespace tactus
