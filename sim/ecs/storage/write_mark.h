#pragma once

#include <cstdint>

namespace tactus::internal {

// What a write leaves on the block that it touches. Neither part is world state.
struct WriteMark {
  // Names the period between two copies of one storage, and is unique in the process. Two blocks
  // with the same stamp hold the same bytes, so a copy can skip them. Newer stamps are larger.
  uint64_t stamp = 0;
  // The highest tick that the world has reached, which a rewind does not lower.
  int64_t tick = 0;
};

}  // namespace tactus::internal
