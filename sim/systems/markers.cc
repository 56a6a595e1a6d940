#include "sim/systems/markers.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/ecs/world_view.h"
#include "sim/systems/markers/stacking.h"

namespace tactus {
namespace {

bool Matches(const MarkerQuery& query, const MarkerInfo& info) {
  const Marker& marker = info.marker;
  return (marker.shown || query.include_hidden) && query.kind.value_or(marker.kind) == marker.kind &&
         query.target.value_or(marker.target) == marker.target &&
         (!query.region || query.region->Contains(info.position));
}

}  // namespace

std::vector<MarkerInfo> FindMarkers(const WorldState& state, const MarkerQuery& query) {
  std::vector<MarkerInfo> markers;
  WorldView(state).Each<InDomain<Domain::kMarker>, IncludeDisabled>(
      [&](Entity entity, const Marker& marker, const Icon* icon) {
        if (query.player.value_or(marker.player) == marker.player)
          markers.push_back({entity, marker, icon == nullptr ? Icon() : *icon});
      });
  std::ranges::stable_sort(markers, std::less(), [](const MarkerInfo& info) {
    return std::tuple(info.marker.player, info.marker.kind);
  });
  return internal::AnswerQuery(state, query, std::move(markers));
}

std::vector<MarkerInfo> internal::AnswerQuery(const WorldState& state, const MarkerQuery& query,
                                              std::vector<MarkerInfo> markers) {
  const WorldView world(state);
  const TimeSpan now = query.now.value_or(state.now());
  for (MarkerInfo& info : markers) {
    const Position* target = info.marker.ended ? nullptr : world.Find<Position>(info.marker.target);
    info.position = info.stacked_position = target == nullptr ? info.marker.position : target->value;
    info.phase = info.marker.PhaseAt(now);
    info.progress = info.marker.ProgressAt(now);
  }
  if (query.camera) StackMarkers(world, *query.camera, markers);
  std::erase_if(markers, [&](const MarkerInfo& info) { return !Matches(query, info); });
  return markers;
}

}  // namespace tactus
