#pragma once

#include <optional>

#include "sim/ecs/ghost.h"
#include "sim/ecs/world_view.h"

namespace tactus::internal {

// The entity, or its nearest ancestor, that has a Ghost. That one says who gets the entity, and how.
inline std::optional<Entity> GhostRootOf(WorldView world, Entity entity) {
  std::optional<Entity> at = entity;
  while (at && !world.Has<Ghost>(*at)) at = world.ParentOf(*at);
  return at;
}

}  // namespace tactus::internal
