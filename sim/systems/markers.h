// Markers show what a player has selected or follows. Each is an entity in Domain::kMarker with a
// Position that tracks its target, so markers never change the ids or the order of the game's entities.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/ecs/world_state.h"
#include "sim/math/vector.h"

namespace tactus {

class MarkerSystem;

// A player has at most one marker of each kind.
enum class MarkerKind : uint8_t { kSelected, kFollowed };
constexpr auto EnumNames(MarkerKind) { return std::array{"selected", "followed"}; }

struct Marker {
  PlayerId player = 0;
  Entity target;
  MarkerKind kind = MarkerKind::kSelected;
  // False for a selected marker while its player also follows the same target.
  bool shown = true;
  Filler<6> filler;

  using Writers = WrittenBy<MarkerSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Marker", Field("player", &Marker::player), Field("target", &Marker::target),
                         Field("kind", &Marker::kind), Field("shown", &Marker::shown),
                         Field("filler", &Marker::filler))
        .Managed();
  }
};

// Marks a target for the command's player, who need not have joined. A marker that exists is
// retargeted and keeps its id. The target must be a live game entity (else kNotFound) with a Position
// (else kFailedPrecondition).
struct SetMarkerCommand {
  Entity target;
  MarkerKind kind = MarkerKind::kSelected;

  static constexpr auto Spec() {
    return CommandSpec("SetMarker", Field("target", &SetMarkerCommand::target),
                       Field("kind", &SetMarkerCommand::kind));
  }
};

// Succeeds whether or not the player has such a marker.
struct ClearMarkerCommand {
  MarkerKind kind = MarkerKind::kSelected;

  static constexpr auto Spec() {
    return CommandSpec("ClearMarker", Field("kind", &ClearMarkerCommand::kind));
  }
};

// A marker must match every part that is given.
struct MarkerFilter {
  std::optional<PlayerId> player;
  std::optional<MarkerKind> kind;
  std::optional<Entity> target;
  std::optional<Box> region;
  bool include_hidden = false;
};

struct MarkerInfo {
  Entity entity;
  Marker marker;
  Vec3 position;
};

// In order of player, then kind.
std::vector<MarkerInfo> FindMarkers(const WorldState& state, const MarkerFilter& filter = {});

}  // namespace tactus
