#include "sim/ghosts/client/smoother.h"

#include <algorithm>
#include <utility>

#include "sim/math/wide.h"

namespace tactus::internal {

Fixed InTicks(TimeSpan time, const Content& content) {
  return Fixed::FromRaw(MulDiv(time.raw(), Fixed::kRawOne, content.tick_length().raw()));
}

Smoother::Smoother(const GhostWorldOptions& options, const Content& content)
    : smoothing_(InTicks(options.smoothing_time, content)),
      blend_(InTicks(options.mode_blend_time, content)),
      snap_distance_(options.snap_distance) {}

void Smoother::BeginFrame(const Timelines& timelines) {
  now_ = timelines.interpolation_tick;
  predicted_fraction_ = std::clamp(timelines.predicted_fraction, Fixed(), Fixed(1));
  std::erase_if(entries_,
                [&](const auto& item) { return now_ >= item.second.end && item.second.step == Vec3(); });
}

void Smoother::Correct(Entity ghost, Vec3 error) {
  if (WithinDistance(error, Vec3(), snap_distance_)) return Add(ghost, error, smoothing_);
  Forget(ghost);
}

void Smoother::Add(Entity ghost, Vec3 error, Fixed length) {
  if (error == Vec3() || length == 0) return;
  Entry& entry = entries_[ghost];
  entry.error = ErrorNow(entry) + error;
  entry.end = std::max(entry.end, now_ + length);
  entry.length = entry.end - now_;
}

void Smoother::SetStep(Entity ghost, Vec3 step) {
  if (!WithinDistance(step, Vec3(), snap_distance_)) step = Vec3();
  if (step != Vec3() || entries_.contains(ghost)) entries_[ghost].step = step;
}

void Smoother::Rename(Entity from, Entity to) {
  if (auto node = entries_.extract(from)) {
    node.key() = to;
    entries_.insert(std::move(node));
  }
}

Vec3 Smoother::ErrorNow(const Entry& entry) const {
  return now_ >= entry.end ? Vec3() : entry.error * std::min((entry.end - now_) / entry.length, Fixed(1));
}

Vec3 Smoother::OffsetOf(Entity ghost) const {
  const auto found = entries_.find(ghost);
  if (found == entries_.end()) return {};
  return ErrorNow(found->second) - found->second.step * (1 - predicted_fraction_);
}

}  // namespace tactus::internal
