// Applies what a frame brings from outside.
#pragma once

#include "sim/ecs/frame.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {

CommandResult ApplyCommand(WorldCore& core, const Command& command);

// False, and no change, if the input is out of range or the player has no seat.
bool ApplyInput(WorldCore& core, const PlayerInput& input);

// Makes the scene's singletons and entities in a new world.
Status Populate(WorldCore& core, const Scene& scene);

}  // namespace tactus::internal
