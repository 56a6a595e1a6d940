// The last stages of steering: each agent's behaviours are asked and merged, and its velocity follows.
#pragma once

#include <cstddef>
#include <span>

#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/flocking.h"

namespace tactus::internal {

struct MergeInput {
  const WorldState& state;
  std::span<const BehaviorType> behaviors;
  std::span<const AgentRun> runs;
  const Flocking& flocking;
  // Null if every behaviour in use is a fused one.
  const BehaviorParams* params;
  bool simd;
};

// Writes a run's new velocities, by row, and returns whether any differs. `next` may be the run's own column.
bool MergeRun(const MergeInput& input, size_t run, Velocity* next);

}  // namespace tactus::internal
