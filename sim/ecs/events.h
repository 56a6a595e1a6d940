// The events that the ECS raises, and the base of those that ask permission.
#pragma once

#include <algorithm>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/schema/entity.h"

namespace tactus {

// The base of an event that asks whether something may happen. See WorldEditor::Attempt.
struct AttemptEvent {
  bool cancelled = false;

  void Cancel() { cancelled = true; }
};

// Life-cycle events are aimed at components, disabled ones too. Loading or rewinding a world raises
// none, since the state that it brings is already whole.

// The component was just added, alone or with its new entity.
struct ComponentInitEvent {};

// The entity is new, and all its components have had ComponentInitEvent. Its children have had both.
struct MapInitEvent {};

// Raised at each new ghost, and at each child that its prototype spawns, before the two above. Unlike theirs,
// its subscribers do not slow the spawns of other entities.
struct GhostSpawnedEvent {};

// The component is about to be removed, alone or with its entity.
struct ComponentShutdownEvent {};

// Broadcast before a call changes one of an entity's components. A system that would undo the change at once
// refuses the call, and names what to set instead.
struct EditAttemptEvent {
  bool Removes(const RecordType& other) const { return std::ranges::count(update.remove, &other) > 0; }

  const UpdateCommand& update;
  // The component that it adds, changes or removes.
  const RecordType& type;
  Status refusal;
};

// Broadcast once the player has a seat.
struct PlayerJoinedEvent {
  PlayerId player = 0;
};

// Broadcast while the player still has a seat.
struct PlayerLeftEvent {
  PlayerId player = 0;
};

}  // namespace tactus
