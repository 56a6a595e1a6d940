#include "sim/systems/lag/lag_history.h"
#include "sim/systems/collider.h"
#include "sim/systems/play_settings.h"

#include <algorithm>
#include <array>

namespace tactus {
namespace internal {

HistoryRing::HistoryRing(const Content& content, const LagCompensation& tracked)
    : tracked_(&tracked),
      samples_((content.settings<PlaySettings>().lag_compensation.ToSeconds() * content.settings().tick_rate)
                   .CeilToInt() +
               1) {}

std::optional<int64_t> HistoryRing::OldestTick(std::span<const LagHistory> history, int64_t tick) const {
  if (history.size() != size() || history[kSignature].lane != static_cast<Lane>(tracked_->signature()))
    return std::nullopt;
  const int64_t first = history[kFirstTick].lane;
  const int64_t last = history[kLastTick].lane;
  if (first < 0 || first > last || (last != tick && last != tick - 1)) return std::nullopt;
  return std::max(first, last - samples_ + 1);
}

void TakeSample(const WorldState& state, Entity entity, const TrackedComponent& component, Lane* scratch,
                LagHistory* part) {
  const bool present = state.ReadInto(entity, *component.type, scratch);
  part->lane = present ? 1 : 0;
  for (const TrackedComponent::TrackedLane& tracked : component.lanes)
    (++part)->lane = present ? scratch[tracked.lane] : 0;
}

}  // namespace internal

void LagHistorySystem::Update() {
  if (world().settings<PlaySettings>().lag_compensation == TimeSpan()) return;
  world().Each<With<LagHistory>, Without<LagCompensated>, IncludePaused>(
      [this](Entity entity) { world().Remove<LagHistory>(entity); });
  world().Each<With<LagCompensated>, Without<LagHistory>, IncludePaused>(
      [this](Entity entity) { world().AddBuffer<LagHistory>(entity); });

  const LagCompensation& tracked = *world().content().game().FindExtension<LagCompensation>();
  for (const internal::TrackedComponent& component : tracked.For(true).components())
    scratch_.resize(std::max<size_t>(scratch_.size(), component.type->lane_count));
  const std::array rings = {internal::HistoryRing(world().content(), tracked),
                            internal::HistoryRing(world().content(), tracked.For(true))};
  world().Each<With<LagHistory>, IncludePaused>([&](Entity entity, const builtin::Collider* collider) {
    Record(entity, tracked.For(collider != nullptr), rings[collider != nullptr ? 1 : 0]);
  });
}

void LagHistorySystem::Record(Entity entity, const LagCompensation& tracked,
                              const internal::HistoryRing& ring) {
  using internal::HistoryRing;
  const int64_t tick = world().tick();
  const Buffer<LagHistory> history = world().EditItems<LagHistory>(entity);
  if (!ring.OldestTick({history.begin(), history.size()}, tick)) {
    history.Clear();
    history.Resize(ring.size());
    if (history.empty()) return;  // It passed a limit, which has stopped the world.
    history[HistoryRing::kSignature].lane = static_cast<Lane>(tracked.signature());
    history[HistoryRing::kFirstTick].lane = tick;
  }
  history[HistoryRing::kLastTick].lane = tick;
  LagHistory* const sample = history.begin() + ring.StartOf(tick);
  for (const internal::TrackedComponent& component : tracked.components())
    internal::TakeSample(world().state(), entity, component, scratch_.data(), sample + component.offset);
}

}  // namespace tactus
