#include "sim/systems/markers/marker_system.h"

#include "sim/base/text.h"
#include "sim/ecs/ghost.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/systems/builtin_parts.h"
#include "sim/systems/play_rules.h"
#include "sim/systems/play_settings.h"

namespace tactus {
namespace {

using Markers = InDomain<Domain::kMarker>;

// A scene that lists no modes lets a player mark what is not a ghost, since a lockstep client has that
// anyway. A client that may not see everything would learn where it is, so it gets the refusal that a scene
// with only ghost clients would give. A game with secrets is screened whatever its scene lists.
Status ScreenMarker(WorldView world, const CommandSender& sender, const SetMarkerCommand& command) {
  if (sender.may_see_everything) return {};
  if (!world.settings<PlaySettings>().modes.empty() && !HasSecrets(world.content().game())) return {};
  internal::PlayerSight sight;
  const auto may_see = [&](Entity entity) {
    return GhostRootOf(world, entity) && sight.MaySee(world, sender.player, entity);
  };
  return internal::ResolveTarget(world, command, may_see).status();
}

}  // namespace

void MarkerSystem::Initialize() {
  Subscribe<&MarkerSystem::OnSetMarkerCommand>();
  Subscribe<&MarkerSystem::OnClearMarkerCommand>();
  Subscribe<&MarkerSystem::OnResetMarkersCommand>();
  Subscribe<&MarkerSystem::OnPlayerLeftEvent>();
}

void MarkerSystem::Update() {
  if (world().state().entity_count(Domain::kMarker) == 0) return;
  if (!world().Singleton<MarkerSettings>().enabled) return Reset();
  sight_.Forget();
  world().Each<Markers>([this](Entity entity, Marker& marker, Position* position) {
    const auto may_see = [&](Entity target) { return sight_.MaySee(view(), marker.player, target); };
    if (!internal::UpdateMarker(view(), marker, may_see, !world().advancing())) world().Despawn(entity);
    if (position != nullptr) position->value = marker.position;
  });
}

void MarkerSystem::Reset() {
  world().Each<Markers, With<Marker>>([this](Entity entity) { world().Despawn(entity); });
}

Status MarkerSystem::OnSetMarkerCommand(PlayerId player, const SetMarkerCommand& command) {
  sight_.Forget();
  const auto may_see = [&](Entity entity) { return sight_.MaySee(view(), player, entity); };
  const Result<Entity> target = internal::ResolveTarget(view(), command, may_see);
  if (!target.ok()) return target.status();
  Pair markers = MarkersOf(player);
  if (Entity& marker = markers[static_cast<size_t>(command.kind)]; marker == Entity()) {
    if (world().state().entity_count(Domain::kMarker) >= Content::kMaxAuxiliaryEntities)
      return ResourceExhausted(Concat("a world has at most ", Content::kMaxAuxiliaryEntities, " markers"));
    marker = SpawnMarker(player, command.kind);
    if (!world().IsAlive(marker)) return {};  // The world has failed, which the step reports.
  }
  Edit(markers).Set(command, *target);
  return {};
}

Status MarkerSystem::OnClearMarkerCommand(PlayerId player, const ClearMarkerCommand& command) {
  Edit(MarkersOf(player)).Clear(command);
  return {};
}

Status MarkerSystem::OnResetMarkersCommand(PlayerId player, const ResetMarkersCommand&) {
  DeleteMarkersOf(player);
  return {};
}

void MarkerSystem::OnPlayerLeftEvent(const PlayerLeftEvent& event) { DeleteMarkersOf(event.player); }

MarkerSystem::Pair MarkerSystem::MarkersOf(PlayerId player) const {
  Pair found;
  world().Each<Markers>([&](Entity entity, const Marker& marker) {
    if (marker.player == player) found[marker.kind == MarkerKind::kFollowed ? 1 : 0] = entity;
  });
  return found;
}

internal::MarkerPair MarkerSystem::Edit(const Pair& markers) const {
  return {view(), world().TryEdit<Marker>(markers[0]), world().TryEdit<Marker>(markers[1])};
}

Entity MarkerSystem::SpawnMarker(PlayerId player, MarkerKind kind) {
  const Marker marker{.player = player, .kind = kind};
  const Icon icon = internal::IconOfMarker(view(), kind);
  const Ghost ghost{.visible_to = Visibility::kOwner};
  const std::optional<EntityProtoId> prototype = world().Singleton<MarkerSettings>().StyleOf(kind).prototype;
  const Entity entity =
      prototype ? world().Spawn<Domain::kMarker>(*prototype, marker, icon, ghost, GhostOwner{player})
                : world().Spawn<Domain::kMarker>(marker, icon, ghost, GhostOwner{player});
  // A view can follow any ghost of its player that has a Position. Where views are tied to those, a marker
  // with one would let its player look out from someone else's.
  world().settings().replication.free_view ? world().Add<Position>(entity) : world().Remove<Position>(entity);
  return entity;
}

void MarkerSystem::DeleteMarkersOf(PlayerId player) {
  for (const Entity marker : MarkersOf(player)) world().Despawn(marker);
}

void internal::AddMarkers(GameBuilder& game) {
  game.Add<Icon, MarkerSettings, Marker, SetMarkerCommand, ClearMarkerCommand, ResetMarkersCommand,
           MarkerSystem>();
  game.AddCommandScreen(ScreenMarker, SetMarkerCommand());  // The stand-in has no target.
}

}  // namespace tactus
