#pragma once

#include <utility>

#include "sim/ecs/world_editor.h"
#include "sim/systems/collider.h"
#include "sim/systems/contact_events.h"

namespace tactus::internal {

// Raises an event at its first entity and `mirrored` at the second, and sends it to clients if either asks.
template <class Who, class Event>
void Announce(WorldEditor<Who> world, Entity first, Entity second, Event event, Event mirrored) {
  const auto notifies = [&](Entity entity) {
    const builtin::Collider* collider = world.template Find<builtin::Collider>(entity);
    return collider != nullptr && collider->notify;
  };
  if (notifies(first) || notifies(second)) world.Notify(event);
  world.Raise(first, std::move(event));
  world.Raise(second, std::move(mirrored));
}

// For TouchEvent and TouchEndEvent.
template <class Event, class Who>
void AnnounceTouch(WorldEditor<Who> world, Entity entity, Entity other) {
  Announce(world, entity, other, Event{entity, other}, Event{other, entity});
}

}  // namespace tactus::internal
