#pragma once

#include <optional>

#include "sim/systems/steering.h"

namespace tactus::internal {

// `next`, changed so that it is within the limits of a tick's acceleration and turn from `velocity`. An agent
// at rest turns from `facing`, if it has one.
Vec3 WithinAgility(const Agility& agility, TimeSpan tick_length, Vec3 velocity, std::optional<Angle> facing,
                   Vec3 next);

}  // namespace tactus::internal
