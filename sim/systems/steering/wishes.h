// What several built-in behaviours share.
#pragma once

#include <algorithm>

#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::internal {

// How far ahead, in seconds, an agent plans to stop or turn back. At the default response, that is the
// shortest time in which it does not overshoot.
inline Fixed BrakingTime(const BehaviorParams& params, uint32_t agent) {
  const Agility* agility = params.Find<Agility>(agent);
  if (agility == nullptr) return 4 / Agility().response;
  const Fixed time = 4 / std::clamp(agility->response, 0.01_fx, Agility().response);
  // An agent that slows in proportion to the distance left brakes hardest at the start.
  return agility->acceleration > 0
             ? std::clamp(params.max_speeds[agent] / agility->acceleration, time, Fixed(1000))
             : time;
}

// The speed at which to go on, with `distance` left before a stop.
inline Fixed ArrivalSpeed(const BehaviorParams& params, uint32_t agent, Fixed distance) {
  // At this much crowding it gives up, so that a crowd does not crush its middle.
  constexpr Fixed kFullCrowding = 3;
  const Fixed room = std::max(1 - params.NeighborsOf(agent).crowding / kFullCrowding, Fixed());
  return std::clamp(distance / BrakingTime(params, agent), Fixed(), params.max_speeds[agent]) * room;
}

// `urgency` counts from 0 to 1.
template <class Behavior>
Wish WishOf(const Behavior& behavior, Vec3 direction, Fixed speed, Fixed urgency = 1) {
  return {direction, speed, ClampedWeight(behavior.weight) * std::clamp(urgency, Fixed(), Fixed(1)),
          behavior.priority};
}

}  // namespace tactus::internal
