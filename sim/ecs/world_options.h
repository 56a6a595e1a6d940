#pragma once

#include <cstdint>

#include "sim/base/executor.h"

namespace tactus {

// How one process runs a world. Apart from which systems run, no result depends on any of it.
struct WorldOptions {
  enum class Role : uint8_t {
    kServer,  // Runs shared and server-only systems.
    kClient,  // Runs shared and client-only systems.
    kMirror,  // Holds ghosts, and runs client-only systems. Shared ones exist, but get no update or event.
  };

  Role role = Role::kServer;
  // Null for one thread. It must outlive the world.
  Executor* executor = nullptr;
  // False takes the plain reference for every vectorised pass.
  bool simd = true;
  // A chunk holds at most 2^chunk_shift entities; 0 to 16.
  uint32_t chunk_shift = 9;
};

}  // namespace tactus
