#include "sim/systems/markers/spectator_markers.h"

#include <utility>

namespace tactus {
namespace {

// The client has only what it may see.
constexpr auto kSeesAll = [](Entity) { return true; };

}  // namespace

Status SpectatorMarkers::Set(const WorldState& state, const SetMarkerCommand& command) {
  const Result<Entity> target = internal::ResolveTarget(WorldView(state), command, kSeesAll);
  if (!target.ok()) return target.status();
  std::optional<Marker>& marker = markers_[command.kind == MarkerKind::kFollowed ? 1 : 0];
  if (!marker) marker = Marker{.kind = command.kind};
  Edit(state).Set(command, *target);
  Update(state);
  return {};
}

void SpectatorMarkers::Clear(const WorldState& state, const ClearMarkerCommand& command) {
  Edit(state).Clear(command);
  Update(state);
}

void SpectatorMarkers::Update(const WorldState& state) {
  const WorldView world(state);
  if (!world.Singleton<MarkerSettings>().enabled) return Reset();
  for (std::optional<Marker>& marker : markers_) {
    if (marker && !internal::UpdateMarker(world, *marker, kSeesAll, state.paused())) marker.reset();
  }
}

std::vector<MarkerInfo> SpectatorMarkers::Find(const WorldState& state, const MarkerQuery& query) const {
  std::vector<MarkerInfo> found;
  for (const std::optional<Marker>& marker : markers_) {
    if (marker) found.push_back({Entity(), *marker, internal::IconOfMarker(WorldView(state), marker->kind)});
  }
  return internal::AnswerQuery(state, query, std::move(found));
}

std::optional<Entity> SpectatorMarkers::followed() const {
  const std::optional<Marker>& marker = markers_[1];
  return marker && !marker->ended ? std::optional(marker->target) : std::nullopt;
}

internal::MarkerPair SpectatorMarkers::Edit(const WorldState& state) {
  const auto pointer = [](std::optional<Marker>& marker) { return marker ? &*marker : nullptr; };
  return {WorldView(state), pointer(markers_[0]), pointer(markers_[1])};
}

}  // namespace tactus
