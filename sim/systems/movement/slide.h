// Moves a round body among obstacles. Results depend neither on the obstacles' order nor on distant ones.
#pragma once

#include "sim/systems/movement/space.h"
#include "sim/systems/movement/sweep.h"
#include "sim/systems/per_tick.h"

namespace tactus::internal {

// Where a body ends after a tick at `velocity`, sliding along whatever is in its way. Moving obstacles push
// it first, and it leaves any that it is inside. `velocity` loses its part into the surfaces that the body
// touches, all of it in a corner, and bounces off the bounds.
Vec3 Slide(const Space& space, const PerTick& per_tick, Body body, Vec3& velocity);

}  // namespace tactus::internal
