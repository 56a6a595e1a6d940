#include "sim/systems/markers/marker_rules.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/math/wide.h"

namespace tactus::internal {
namespace {

const EntityPrototype* PrototypeOf(WorldView world, MarkerKind kind) {
  const std::optional<EntityProtoId>& id = world.Singleton<MarkerSettings>().StyleOf(kind).prototype;
  return id ? world.content().Find(*id) : nullptr;
}

// Starts it appearing or disappearing from wherever it has got to.
void Animate(WorldView world, Marker& marker, bool shown) {
  if (marker.shown == shown) return;
  const MarkerStyle& style = world.Singleton<MarkerSettings>().StyleOf(marker.kind);
  const TimeSpan length = shown ? style.appear : style.disappear;
  const TimeSpan undone = std::min(marker.settles_at - world.now(), marker.animation_length);
  // What the last animation left undone, this one has done already.
  const TimeSpan done =
      undone > TimeSpan()
          ? TimeSpan::FromRaw(MulDiv(length.raw(), undone.raw(), marker.animation_length.raw()))
          : TimeSpan();
  marker.shown = shown;
  marker.animation_length = length;
  marker.settles_at = world.now() + length - done;
}

void SkipAnimation(Marker& marker) { marker.animation_length = TimeSpan(); }

}  // namespace

Result<Entity> ResolveTarget(WorldView world, const SetMarkerCommand& command,
                             FunctionRef<bool(Entity)> may_see) {
  if (!world.Singleton<MarkerSettings>().enabled)
    return FailedPrecondition("this world's scene turns markers off");
  if (const EntityPrototype* prototype = PrototypeOf(world, command.kind);
      prototype != nullptr && !prototype->children.empty())
    return FailedPrecondition(
        Concat("the prototype ", Quote(prototype->id), " has children, which a marker's cannot"));

  Entity target = command.target;
  while (world.Has<Icon>(target) && world.Has<Parent>(target)) target = *world.ParentOf(target);
  for (const Entity entity : {command.target, target}) {
    if (!world.IsAlive(entity) || entity.domain() != Domain::kGame || !may_see(entity))
      return NotFound(Concat("entity ", command.target.id(),
                             " does not exist in the game, or the player may not see it"));
  }
  if (!world.Has<Position>(target))
    return FailedPrecondition(world.Describe(target) + " has no Position, so it cannot be marked");
  return target;
}

Icon IconOfMarker(WorldView world, MarkerKind kind) {
  const EntityPrototype* prototype = PrototypeOf(world, kind);
  const RecordValue* own = prototype == nullptr ? nullptr : prototype->Find(TypeOf<Icon>());
  Icon icon = own == nullptr ? Icon{.image = EnumNames(kind)[static_cast<size_t>(kind)]}
                             : FromLanes<Icon>(own->lanes);
  icon.clustered = false;
  return icon;
}

void MarkerPair::Set(const SetMarkerCommand& command, Entity target) {
  Marker& marker = *Of(command.kind);
  marker.target = target;
  marker.position = world_.Position(target);
  marker.ended = false;
  ChooseShown(command.skip_animation);
}

void MarkerPair::Clear(const ClearMarkerCommand& command) {
  if (Of(command.kind) == nullptr) return;
  Of(command.kind)->ended = true;
  ChooseShown(command.skip_animation);
}

void MarkerPair::ChooseShown(bool skip_animation) {
  for (Marker* marker : {selected_, followed_}) {
    if (marker == nullptr) continue;
    const bool covered = marker == selected_ && followed_ != nullptr && !followed_->ended &&
                         followed_->target == marker->target;
    Animate(world_, *marker, !marker->ended && !covered);
    if (skip_animation) SkipAnimation(*marker);
  }
}

bool UpdateMarker(WorldView world, Marker& marker, FunctionRef<bool(Entity)> may_see, bool skip_animation) {
  // A covered marker shares its target with the one that covers it, so the two end together.
  marker.ended = marker.ended || marker.target.domain() != Domain::kGame ||
                 !world.Has<Position>(marker.target) || !may_see(marker.target);
  if (marker.ended) {
    Animate(world, marker, false);
  } else {
    marker.position = world.Position(marker.target);
  }
  // The second happens when a spectator's world goes back in time.
  if (skip_animation || marker.settles_at - world.now() > marker.animation_length) SkipAnimation(marker);
  return !marker.ended || marker.PhaseAt(world.now()) != MarkerPhase::kHidden;
}

}  // namespace tactus::internal
