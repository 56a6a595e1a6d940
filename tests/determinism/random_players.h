#pragma once

#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/math/random.h"

namespace tactus::determinism {

// A frame to follow `state`, from a few players who join, leave and change their inputs at random. Now
// and then it does not advance time. Golden hashes depend on every draw.
Frame RandomFrame(const WorldState& state, Random& random);

}  // namespace tactus::determinism
