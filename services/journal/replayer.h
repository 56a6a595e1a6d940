#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "absl/status/status.h"
#include "services/store/journal_batch.h"
#include "sim/ecs/world.h"

namespace tactus {

struct ReplayOptions {
  // It stops at the last frame of this tick.
  int64_t last_tick = std::numeric_limits<int64_t>::max();
  // Called after each frame. An error ends the replay.
  std::function<absl::Status(const World&)> after_frame;
};

// Runs a journal on a world, and checks the hashes along the way.
class Replayer {
 public:
  // The world must outlive it.
  explicit Replayer(World& world, ReplayOptions options = {}) : world_(world), options_(std::move(options)) {}

  // Passes over frames that the world has had. A gap, damage or a wrong hash gives kDataLoss, and a frame
  // that does not fit the game gives kFailedPrecondition.
  absl::Status Play(const JournalBatch& batch);

  // It has come to a frame that is past where it should stop, and plays no more.
  bool stopped() const { return stopped_; }
  int64_t hashes_checked() const { return hashes_checked_; }

 private:
  int64_t frame() const { return static_cast<int64_t>(world_.state().frame()); }
  absl::Status PlayEncoded(std::string_view bytes);
  absl::Status Step(const Frame& next);
  absl::Status CheckHash(uint64_t recorded);

  World& world_;
  const ReplayOptions options_;
  bool stopped_ = false;
  int64_t hashes_checked_ = 0;
};

}  // namespace tactus
