// How AvoidObstacles bends the way that an agent wants to go. Both functions do nothing for an agent without
// it.
#pragma once

#include <cstdint>

#include "sim/systems/steering/behavior.h"
#include "sim/systems/steering/course.h"

namespace tactus::internal {

void GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Course& course);

// The wish's speed must be within the agent's limit. Returns whether the wish now keeps clear of obstacles.
bool GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Wish& wish);

}  // namespace tactus::internal
