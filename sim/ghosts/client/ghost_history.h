#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/ghosts/client/ghost_binding.h"
#include "sim/math/fixed.h"

namespace tactus::internal {

// One ghost's values at one tick.
struct GhostSample {
  int64_t tick = 0;
  const GhostBinding* binding = nullptr;
  // It shows as soon as it comes, and is never blended.
  bool predicted = false;
  // The ghost jumped here from the sample before.
  bool teleported = false;
  // It is what the mirror holds, apart from the blended lanes.
  bool written = false;
  std::vector<Lane> lanes;
};

// What to show of a ghost: `current`, with its blended lanes moved by `weight` of the way to `toward`.
// A negative weight, toward the sample before, extrapolates.
struct GhostPose {
  GhostSample* current = nullptr;
  // Null to show `current` as it is.
  const GhostSample* toward = nullptr;
  Fixed weight;
};

// The samples of one ghost that are still needed, oldest first. Their memory is reused.
class GhostHistory {
 public:
  // Past this, the oldest of those that wait is dropped.
  static constexpr size_t kMaxSamples = 64;

  bool empty() const { return size_ == 0; }
  const GhostSample& newest() const { return samples_[size_ - 1]; }
  // Null if there is only one.
  const GhostSample* before_newest() const { return size_ < 2 ? nullptr : &samples_[size_ - 2]; }

  void Clear() { size_ = 0; }
  // The caller fills in the rest.
  GhostSample& Append(int64_t tick);
  // Notes that the newest values still stood at this tick, so that later movement starts from there.
  void RestUntil(int64_t tick);
  // Of the samples that the server sent as predicted.
  void SetPredicted(bool predicted);

  // Forgets what `time` has left behind. It goes at most `max_extrapolation` ticks past the newest sample.
  GhostPose PoseAt(Fixed time, Fixed max_extrapolation);

 private:
  void Erase(size_t first, size_t count);

  // Those past size_ are spare.
  std::vector<GhostSample> samples_;
  size_t size_ = 0;
};

}  // namespace tactus::internal
