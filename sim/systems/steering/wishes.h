// What several built-in behaviours share.
#pragma once

#include <algorithm>

#include "sim/systems/movement/sweep.h"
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

// The same as NeighborsOf(agent).crowding, at less cost.
Fixed CrowdingOf(const BehaviorParams& params, uint32_t agent);

// The share of its speed at which an agent still makes for the place where it is to stop.
inline Fixed RoomToArrive(const BehaviorParams& params, uint32_t agent) {
  // At this much crowding it gives up, so that a crowd does not crush its middle.
  constexpr Fixed kFullCrowding = 3;
  return std::max(1 - CrowdingOf(params, agent) / kFullCrowding, Fixed());
}

inline Fixed PacedSpeed(const BehaviorParams& params, uint32_t agent, Fixed pace) {
  return params.max_speeds[agent] * std::clamp(pace, Fixed(), Fixed(1));
}

inline Fixed RangeOf(const Separation& separation, const Neighbors* neighbors) {
  const Fixed range = separation.range > 0 ? separation.range
                      : neighbors          ? neighbors->range
                                           : Neighbors().range;
  return std::max(ClampedRange(range), Fixed::Epsilon());
}

// As Movement sees an entity. The components may be null.
inline Body BodyOf(Vec3 position, const Radius* radius, const SteeringGroups* groups) {
  return {position, radius ? ClampedRange(radius->value) : Fixed(),
          groups ? groups->bits : SteeringGroups().bits};
}
inline Body BodyOf(const BehaviorParams& params, uint32_t agent) {
  return BodyOf(params.transforms[agent].position, params.Find<Radius>(agent),
                params.Find<SteeringGroups>(agent));
}

// What a behaviour with nowhere to go gives. The agent then stops, unless another behaviour keeps it going.
template <class Behavior>
Wish IdleWish(const Behavior& behavior) {
  return {.desire = ClampedWeight(behavior.weight), .priority = INT32_MIN};
}
inline bool IsIdle(const Wish& wish) { return wish.priority == INT32_MIN && wish.direction == Vec3(); }

// `urgency` counts from 0 to 1.
template <class Behavior>
Wish WishOf(const Behavior& behavior, Vec3 direction, Fixed speed, Fixed urgency = 1) {
  return {direction, speed, ClampedWeight(behavior.weight) * std::clamp(urgency, Fixed(), Fixed(1)),
          behavior.priority};
}

}  // namespace tactus::internal
