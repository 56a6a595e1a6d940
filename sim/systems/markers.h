// Finds markers and says where to draw them. It only reads, and works on a server's world and on any
// client's.
#pragma once

#include <optional>
#include <vector>

#include "sim/ecs/world_state.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"
#include "sim/systems/markers/icon.h"
#include "sim/systems/markers/marker.h"

namespace tactus {

struct MarkerCamera {
  Vec3 position;
  // Up on the screen. Its length does not matter.
  Vec3 up = {0, 0, 1};
};

struct MarkerQuery {
  // A marker must match each of these that is given.
  std::optional<PlayerId> player;
  std::optional<MarkerKind> kind;
  std::optional<Entity> target;
  std::optional<Box> region;
  // Also finds those that are disappearing or hidden.
  bool include_hidden = false;

  // Without one, nothing is stacked.
  std::optional<MarkerCamera> camera;
  // The moment to give animations at, for a client that draws between ticks. The default is the world's.
  std::optional<TimeSpan> now;
};

struct MarkerInfo {
  // The default entity for a spectator's.
  Entity entity;
  Marker marker;
  Icon icon;
  // Its target's. On a ghost client that is where the target is shown, even if that is predicted.
  Vec3 position;
  // Where its foot goes: above its target's icons, and above the markers before it in the same place. Those
  // are the player's if the query names one, and otherwise everyone's. No other filter changes it.
  Vec3 stacked_position;
  MarkerPhase phase = MarkerPhase::kHidden;
  // As Marker::ProgressAt.
  Fixed progress;
};

// In order of player, then kind.
std::vector<MarkerInfo> FindMarkers(const WorldState& state, const MarkerQuery& query = {});

namespace internal {

// Answers a query about these markers, which are in order and have their `entity`, `marker` and `icon`.
std::vector<MarkerInfo> AnswerQuery(const WorldState& state, const MarkerQuery& query,
                                    std::vector<MarkerInfo> markers);

}  // namespace internal
}  // namespace tactus
