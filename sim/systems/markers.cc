#include "sim/systems/markers.h"

#include <algorithm>
#include <tuple>

#include "sim/base/text.h"
#include "sim/ecs/ghost.h"
#include "sim/systems/builtin_parts.h"
#include "sim/systems/marker_system.h"

namespace tactus {
namespace {

using Markers = InDomain<Domain::kMarker>;

bool Matches(const MarkerFilter& filter, const MarkerInfo& info) {
  const Marker& marker = info.marker;
  return (marker.shown || filter.include_hidden) && filter.player.value_or(marker.player) == marker.player &&
         filter.kind.value_or(marker.kind) == marker.kind &&
         filter.target.value_or(marker.target) == marker.target &&
         (!filter.region || filter.region->Contains(info.position));
}

}  // namespace

std::vector<MarkerInfo> FindMarkers(const WorldState& state, const MarkerFilter& filter) {
  std::vector<MarkerInfo> found;
  WorldView(state).Each<Markers>([&](Entity entity, const Marker& marker, const Position& position) {
    const MarkerInfo info{entity, marker, position.value};
    if (Matches(filter, info)) found.push_back(info);
  });
  std::ranges::stable_sort(found, std::less(), [](const MarkerInfo& info) {
    return std::tuple(info.marker.player, info.marker.kind);
  });
  return found;
}

void MarkerSystem::Initialize() {
  Subscribe<&MarkerSystem::OnSetMarkerCommand>();
  Subscribe<&MarkerSystem::OnClearMarkerCommand>();
}

void MarkerSystem::Update() {
  // A hidden marker shares its target with the one that hides it, so the two end together.
  world().Each<Markers>([this](Entity entity, const Marker& marker, Position& position) {
    if (const Position* target = world().Find<Position>(marker.target)) {
      position = *target;
    } else {
      world().Despawn(entity);
    }
  });
}

Status MarkerSystem::OnSetMarkerCommand(PlayerId player, const SetMarkerCommand& command) {
  if (!world().IsAlive(command.target) || command.target.domain() != Domain::kGame) {
    return NotFound(Concat("entity ", command.target.id(), " does not exist in the game"));
  }
  if (!world().Has<Position>(command.target)) {
    return FailedPrecondition(world().Describe(command.target) + " has no Position, so it cannot be marked");
  }
  if (const std::optional<Entity> existing = Find(player, command.kind)) {
    world().Edit<Marker>(*existing).target = command.target;
  } else if (core().HasRoom(Domain::kMarker, 1)) {
    const Marker marker{.player = player, .target = command.target, .kind = command.kind};
    world().Spawn<Domain::kMarker>(marker, Position{world().Position(command.target)}, Ghost());
  } else {
    return ResourceExhausted(
        Concat("a world has at most ", internal::WorldCore::kMaxAuxiliaryEntities, " markers"));
  }
  UpdateShown(player);
  return {};
}

Status MarkerSystem::OnClearMarkerCommand(PlayerId player, const ClearMarkerCommand& command) {
  if (const std::optional<Entity> existing = Find(player, command.kind)) world().Despawn(*existing);
  UpdateShown(player);
  return {};
}

std::optional<Entity> MarkerSystem::Find(PlayerId player, MarkerKind kind) {
  std::optional<Entity> found;
  world().Each<Markers>([&](Entity entity, const Marker& marker) {
    if (marker.player == player && marker.kind == kind) found = entity;
  });
  return found;
}

void MarkerSystem::UpdateShown(PlayerId player) {
  const std::optional<Entity> selected = Find(player, MarkerKind::kSelected);
  if (!selected) return;
  const std::optional<Entity> followed = Find(player, MarkerKind::kFollowed);
  Marker& marker = world().Edit<Marker>(*selected);
  marker.shown = !followed || world().Get<Marker>(*followed).target != marker.target;
}

void internal::AddMarkers(GameBuilder& game) {
  game.Add<Marker, SetMarkerCommand, ClearMarkerCommand, MarkerSystem>();
}

}  // namespace tactus
