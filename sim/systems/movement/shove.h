#pragma once

#include "sim/systems/movement/space.h"
#include "sim/systems/movement/sweep.h"

namespace tactus::internal {

// The shortest step that keeps a body ahead of the obstacles that moved in this tick, however fast. It leads
// through no obstacle that stands still, so a body that is crushed against one stays at it.
Vec3 Shove(const Space& space, const Body& body);

}  // namespace tactus::internal
