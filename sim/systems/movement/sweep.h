// Moves a round body among obstacles. Results depend neither on the obstacles' order nor on distant ones.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/systems/movement/obstacle_index.h"

namespace tactus::internal {

// A longer step is cut to this, within which rounding stays inside the gap that bodies keep.
inline constexpr Fixed kMaxSweep = 1024;

struct Body {
  Vec3 position;
  // 0 to kMaxObstacleSize.
  Fixed radius;
  uint16_t groups;
};

struct Hit {
  // The part of the step before it, and that as a share of the whole.
  Vec3 travel;
  Fixed share;
  FineUnit normal;
  const Solid* solid;
};

// The first obstacle in the way of a step. One that the body already touches blocks only inward steps.
std::optional<Hit> FirstHit(const ObstacleIndex& obstacles, const Body& body, Vec3 step);

// Where a body ends after sliding along whatever is in its way, inside `bounds`. One that starts in an
// obstacle is pushed out. `velocity` loses its part into each obstacle that is hit.
Vec3 Slide(const ObstacleIndex& obstacles, const Box& bounds, Body body, Vec3 step, Vec3& velocity);

}  // namespace tactus::internal
