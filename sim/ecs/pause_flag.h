#pragma once

#include "sim/ecs/world.h"

namespace tactus::internal {

// Sets WorldState::paused, which no hash covers, in a world whose history has yet to start. A frame with a
// PauseCommand would also run the systems that work while paused, and those can change the state.
void SetPausedFlag(World& world, bool paused);

}  // namespace tactus::internal
