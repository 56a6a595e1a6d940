// How agents with Separation get past each other on the way to their goals. Pushes alone can balance, and
// then nobody moves. So those with different goals step aside, each to the side that the other leaves free,
// and among those with one goal the nearest to it has the right of way.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sim/systems/steering/course.h"

namespace tactus::internal {

// What an agent would do if it were alone.
struct Traveler {
  std::optional<Course> course;
  // Along its course.
  Fixed speed;
  // The velocity that it wishes for, or without a course the one that it has.
  Vec3 intent;
};

// What it does among others.
struct Maneuver {
  Vec3 direction;
  Fixed speed;
  // 0 to 1: how far it has the right of way. By that share, `push` replaces what Separation wishes for.
  Fixed lead;
  // Its length is a desire.
  Vec3 push;
};

// For an agent that has a course. `travelers` is by agent, and `flockers` lists those that flock.
Maneuver ManeuverAmong(const BehaviorParams& params, std::span<const Traveler> travelers,
                       std::span<const uint32_t> flockers, uint32_t agent);

}  // namespace tactus::internal
