// Applies what a frame brings from outside.
#pragma once

#include <algorithm>
#include <string_view>

#include "sim/ecs/frame.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {

// Broadcast before a call changes one of an entity's components. A system that would undo the change at once
// refuses the call, and names what to set instead.
struct EditAttemptEvent {
  bool Removes(const RecordType& other) const { return std::ranges::count(update.remove, &other) > 0; }

  const UpdateCommand& update;
  // The component that it adds, changes or removes.
  const RecordType& type;
  Status refusal;
};

CommandResult ApplyCommand(WorldCore& core, const Command& command);

// False, and no change, if the input is out of range or the player has no seat.
bool ApplyInput(WorldCore& core, const PlayerInput& input);

// Makes the scene's singletons and entities in a new world.
Status Populate(WorldCore& core, const Scene& scene);

}  // namespace tactus::internal
