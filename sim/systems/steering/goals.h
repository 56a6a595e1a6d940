// The stage of steering that plans each agent's way to its goal: round obstacles, and then past other agents.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/course.h"
#include "sim/systems/steering/traffic.h"

namespace tactus::internal {

// It keeps only memory from one tick to the next.
class Goals {
 public:
  // Plans for each agent's foremost Seek, Arrive, Pursue or FollowPath that has somewhere to go.
  void Plan(const BehaviorParams& params, std::span<const AgentRun> runs, Executor* executor);

  // What such a behaviour of the agent wishes for.
  template <class Behavior>
  Wish WishOf(const BehaviorParams& params, uint32_t agent, const Behavior& behavior) const;
  // Both are null for an agent that has no goal.
  const Course* CourseTaken(uint32_t agent) const {
    return !travelers_.empty() && travelers_[agent].course ? &*travelers_[agent].course : nullptr;
  }
  const Maneuver* ManeuverOf(uint32_t agent) const {
    return CourseTaken(agent) ? &maneuvers_[agent] : nullptr;
  }

 private:
  void Choose(const BehaviorParams& params, uint32_t agent);

  // By agent, or empty if no agent has any of these behaviours.
  std::vector<Traveler> travelers_;
  // The component that each one's course comes from.
  std::vector<const void*> sources_;
  std::vector<Maneuver> maneuvers_;
  // The agents that flock, in order.
  std::vector<uint32_t> flockers_;
};

}  // namespace tactus::internal
