#pragma once

#include <memory>

#include "sim/ecs/world_options.h"
#include "tests/bench/physics/engine.h"

namespace tactus::bench {

// A whole world with every built-in system, which steps, saves and restores as a rollback client's does.
std::unique_ptr<Engine> MakeTactusEngine(const WorldOptions& options = {});

}  // namespace tactus::bench
