// A world with the built-in systems, for their tests.
#pragma once

#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "sim/ecs/world_editor.h"
#include "sim/math/testing.h"
#include "sim/systems/builtins.h"

namespace tactus {

inline World MakeWorld(const WorldSettings& settings = {.dimensions = 2},
                       std::vector<EntityPrototype> prototypes = {}, const WorldOptions& options = {}) {
  return *World::Create({*Content::Create(*BuildGame(), settings, std::move(prototypes))}, options);
}

inline void RunTicks(World& world, int ticks) {
  for (int i = 0; i < ticks; ++i) {
    const Status status = world.Step();
    ASSERT_TRUE(status.ok()) << status.message();
  }
}

}  // namespace tactus
