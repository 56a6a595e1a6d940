#include "sim/systems/steering/behavior.h"

#include "sim/systems/steering/flocking.h"
#include "sim/systems/steering/wishes.h"

namespace tactus {

Neighborhood BehaviorParams::NeighborsOf(uint32_t agent) const {
  return flocking->NeighborsOf(indexes[agent].chunk, indexes[agent].in_chunk);
}

Fixed internal::CrowdingOf(const BehaviorParams& params, uint32_t agent) {
  return params.flocking->CrowdingOf(params.indexes[agent].chunk, params.indexes[agent].in_chunk);
}

Random BehaviorParams::RandomFor(uint32_t agent, uint64_t key) const {
  return internal::RandomFor(world.settings().seed, EntityOf(agent), key);
}

}  // namespace tactus
