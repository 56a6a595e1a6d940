#pragma once

#include <vector>

#include "sim/ecs/system.h"
#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/neighborhoods.h"

namespace tactus {

// Gathers the agents, sums their neighbours, and changes their velocities. Every agent sees the
// others as they were at the start, so the order of agents and of threads does not matter.
class SteeringSystem : public System<SteeringSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Steering").InGroup(kPhysicsGroup).Before("Movement");
  }
  void Update() override;

 private:
  void Gather();
  template <int kDimensions>
  void Steer(internal::Neighborhoods<kDimensions>& neighborhoods);

  std::vector<internal::AgentRun> runs_;
  uint32_t agent_count_ = 0;
  uint32_t flocking_count_ = 0;
  internal::Neighborhoods<2> in_plane_;
  internal::Neighborhoods<3> in_space_;
};

}  // namespace tactus
