#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>

#include "sim/base/status.h"
#include "sim/ecs/world.h"
#include "sim/files/journal_batch.h"

namespace tactus {

struct ReplayOptions {
  // It stops at the last frame of this tick.
  int64_t last_tick = std::numeric_limits<int64_t>::max();
  // Called after each frame. An error ends the replay.
  std::function<Status(const World&)> after_frame;
};

// Gives kDataLoss unless the state has the hash. `source` goes before it in the message, as in "the journal
// has".
Status CheckRecordedHash(const WorldState& state, uint64_t recorded, std::string_view source);

// Runs a journal on a world, and checks the hashes along the way.
class Replayer {
 public:
  // The world must outlive it.
  explicit Replayer(World& world, ReplayOptions options = {}) : world_(world), options_(std::move(options)) {}

  // Passes over frames that the world has had. A gap, damage or a wrong hash gives kDataLoss, and a frame
  // that does not fit the game gives kFailedPrecondition.
  Status Play(const JournalBatch& batch);
  // The same from the middle of a batch. Where it stops, it leaves `cursor` for another Replayer to go on
  // from.
  Status Play(JournalCursor& cursor);

  // It has come to a frame that is past where it should stop, and plays no more.
  bool stopped() const { return stopped_; }
  int64_t hashes_checked() const { return hashes_checked_; }

 private:
  int64_t frame() const { return static_cast<int64_t>(world_.state().frame()); }
  // `reached` is the last frame of the record.
  Status PlayRecord(const JournalRecord& record, int64_t reached);
  Status PlayEncoded(std::string_view bytes);
  Status Step(const Frame& next);

  World& world_;
  const ReplayOptions options_;
  bool stopped_ = false;
  int64_t hashes_checked_ = 0;
};

}  // namespace tactus
