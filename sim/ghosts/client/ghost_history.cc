#include "sim/ghosts/client/ghost_history.h"

#include <algorithm>

namespace tactus::internal {
namespace {

bool CanBlend(const GhostSample& earlier, const GhostSample& later) {
  return !earlier.predicted && !later.predicted && !later.teleported && earlier.tick < later.tick;
}

Fixed Share(Fixed ticks, const GhostSample& earlier, const GhostSample& later) {
  return ticks / (later.tick - earlier.tick);
}

}  // namespace

GhostSample& GhostHistory::Append(int64_t tick) {
  if (size_ == kMaxSamples) {
    samples_[2].teleported |= samples_[1].teleported;
    Erase(1, 1);
  }
  if (size_ == samples_.size()) samples_.emplace_back();
  GhostSample& sample = samples_[size_++];
  sample.tick = tick;
  sample.teleported = sample.written = false;
  return sample;
}

void GhostHistory::RestUntil(int64_t tick) {
  if (newest().tick >= tick) return;
  GhostSample& rest = Append(tick);
  const GhostSample& before = samples_[size_ - 2];
  rest.binding = before.binding;
  rest.predicted = before.predicted;
  rest.lanes = before.lanes;
}

void GhostHistory::SetPredicted(bool predicted) {
  for (GhostSample& sample : std::span(samples_).first(size_)) {
    sample.predicted = predicted && sample.binding->exact;
    sample.written = false;
  }
}

GhostPose GhostHistory::PoseAt(Fixed time, Fixed max_extrapolation) {
  size_t index = size_ - 1;
  while (index > 0 && !samples_[index].predicted && Fixed(samples_[index].tick) > time) --index;
  // A predicted ghost keeps what it would need if it became interpolated.
  size_t reached = index;
  while (reached > 0 && Fixed(samples_[reached].tick) > time) --reached;
  // One earlier sample stays, to extrapolate from.
  if (reached > 1) {
    Erase(0, reached - 1);
    index -= reached - 1;
  }
  GhostSample& current = samples_[index];
  const Fixed elapsed = time - Fixed(current.tick);
  if (elapsed <= Fixed()) return {&current};
  if (index + 1 < size_) {
    const GhostSample& next = samples_[index + 1];
    if (CanBlend(current, next)) return {&current, &next, Share(elapsed, current, next)};
  } else if (index > 0 && max_extrapolation > Fixed() && CanBlend(samples_[index - 1], current)) {
    const GhostSample& before = samples_[index - 1];
    return {&current, &before, -Share(std::min(elapsed, max_extrapolation), before, current)};
  }
  return {&current};
}

void GhostHistory::Erase(size_t first, size_t count) {
  for (size_t i = first; i + count < size_; ++i) std::swap(samples_[i], samples_[i + count]);
  size_ -= count;
}

}  // namespace tactus::internal
