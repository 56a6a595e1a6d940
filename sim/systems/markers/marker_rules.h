// The rules that a world's markers and a spectator's have in common.
#pragma once

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/markers/icon.h"
#include "sim/systems/markers/marker.h"

namespace tactus::internal {

// What a command marks: its target, or the owner of that if it is an icon. An entity that may not be seen
// gets the same error as one that does not exist.
Result<Entity> ResolveTarget(WorldView world, const SetMarkerCommand& command,
                             FunctionRef<bool(Entity)> may_see);

// The icon of a new marker, whose style ResolveTarget has accepted.
Icon IconOfMarker(WorldView world, MarkerKind kind);

// One player's two markers. Null for one that it does not have.
class MarkerPair {
 public:
  MarkerPair(WorldView world, Marker* selected, Marker* followed)
      : world_(world), selected_(selected), followed_(followed) {}

  // The marker of the command's kind must exist, and can be new or have ended.
  void Set(const SetMarkerCommand& command, Entity target);
  void Clear(const ClearMarkerCommand& command);

 private:
  Marker* Of(MarkerKind kind) const { return kind == MarkerKind::kSelected ? selected_ : followed_; }
  void ChooseShown(bool skip_animation);

  WorldView world_;
  Marker* selected_;
  Marker* followed_;
};

// Moves a marker to its target, or ends it if that is gone or may not be seen. False if it is to be deleted.
bool UpdateMarker(WorldView world, Marker& marker, FunctionRef<bool(Entity)> may_see, bool skip_animation);

}  // namespace tactus::internal
