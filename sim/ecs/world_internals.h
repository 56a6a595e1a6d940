#pragma once

#include "sim/ecs/world.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {

// Opens a world up, for the ECS's own sources and for tests. Bazel keeps this header from all other code.
struct WorldInternals {
  static StateData& DataOf(WorldState& state) { return state.data_; }
  static const StateData& DataOf(const WorldState& state) { return state.data_; }
  static WorldCore& CoreOf(World& world) { return *world.core_; }
};

}  // namespace tactus::internal
