#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sim/base/executor.h"
#include "sim/ecs/components.h"
#include "sim/systems/movement.h"
#include "sim/systems/steering.h"

namespace tactus::internal {

// A run of agents that have the same components. An array is null where they lack one.
struct AgentRun {
  uint32_t size;
  const Position* positions;
  Velocity* velocities;
  const MaxSpeed* max_speeds;
  const Neighbors* neighbors;
  const Separation* separations;
  const Alignment* alignments;
  const Cohesion* cohesions;
  const Seek* seeks;
  // Of its first agent among all that flock.
  uint32_t first_index = 0;

  bool flocks() const { return neighbors || separations || alignments || cohesions; }

  // Systems can write any value, so these clamp.
  Fixed PushRange(uint32_t i) const {
    return separations ? std::clamp(separations[i].range, Fixed(), kMaxSteeringRange) : Fixed();
  }
  Fixed Range(uint32_t i) const {
    const Fixed own = neighbors ? neighbors[i].range : alignments || cohesions ? Neighbors().range : Fixed();
    return std::clamp(own, PushRange(i), kMaxSteeringRange);
  }
};

// Calls fn(begin, end) on parts of [0, count), on the executor's threads if `work` (in agents) is worth it.
template <class Fn>
void SplitWork(Executor* executor, size_t count, size_t work, Fn fn) {
  constexpr size_t kAgentsPerTask = 1024;
  constexpr size_t kTasksPerThread = 8;
  const size_t threads = executor == nullptr ? 1 : executor->concurrency();
  const size_t tasks = std::min({count, work / kAgentsPerTask, threads * kTasksPerThread});
  if (threads <= 1 || tasks <= 1) return fn(size_t{0}, count);
  const auto boundary = [&](size_t task) { return static_cast<size_t>(uint64_t{count} * task / tasks); };
  executor->Run(tasks, [&](size_t task) { fn(boundary(task), boundary(task + 1)); });
}

}  // namespace tactus::internal
