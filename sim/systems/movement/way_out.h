#pragma once

#include "sim/systems/movement/space.h"
#include "sim/systems/movement/sweep.h"

namespace tactus::internal {

// The search for a way out follows each of its directions past at most this many obstacles in a row.
inline constexpr int kMaxObstaclesOnWayOut = 1024;

// The step that takes a body out of the obstacles that it overlaps, to a place with room for it. Obstacles
// that touch each other count as one solid, and the step leads through no other. It is the shortest of those
// tried: straight out of the surfaces, along the axes, and along the level diagonals. Zero if there is none.
Vec3 WayOut(const Space& space, const Body& body);

}  // namespace tactus::internal
