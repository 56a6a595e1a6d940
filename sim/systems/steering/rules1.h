// What steering does differently under version 1 of the built-in rules. It is kept so that stored journals
// and replays give their hashes, and its results must never change.
#pragma once

#include <optional>

#include "sim/systems/steering.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::internal::rules1 {

Wish Steer(const BehaviorParams& params, uint32_t agent, const Seek& seek);
Wish Steer(const BehaviorParams& params, uint32_t agent, const Arrive& arrive);
Wish Steer(const BehaviorParams& params, uint32_t agent, const Pursue& pursue);
Wish Steer(const BehaviorParams& params, uint32_t agent, const FollowPath& path);

// Moves `path` on to its next point, if the entity has reached the present one.
void AdvancePath(const WorldView& world, Entity entity, FollowPath& path);

// `next`, changed so that it is within the limits of a tick's acceleration and turn from `velocity`. An agent
// at rest turns from `facing`, if it has one.
Vec3 WithinAgility(const Agility& agility, TimeSpan tick_length, Vec3 velocity, std::optional<Angle> facing,
                   Vec3 next);

}  // namespace tactus::internal::rules1
