// Flee and Evade.
#include <optional>

#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/targets.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

template <class Behavior>
Wish AwayFrom(const BehaviorParams& params, uint32_t agent, const Behavior& behavior, Vec3 offset,
              Fixed distance) {
  const Fixed urgency = behavior.range > 0 ? 2 - 2 * (distance / behavior.range) : 1;
  return WishOf(behavior, offset == Vec3() ? params.transforms[agent].Forward() : -offset,
                params.max_speeds[agent], urgency);
}

template <class Behavior>
Wish Unthreatened(const BehaviorParams& params, const Behavior& behavior) {
  return params.world.rules_version() == 1 ? Wish() : IdleWish(behavior);
}

Wish SteerFlee(const BehaviorParams& params, uint32_t agent, const Flee& flee) {
  const std::optional<Target> target = TargetOf(params, agent, flee);
  return target ? AwayFrom(params, agent, flee, target->offset, Length(target->offset))
                : Unthreatened(params, flee);
}

Wish SteerEvade(const BehaviorParams& params, uint32_t agent, const Evade& evade) {
  const std::optional<Target> target = TargetOf(params, agent, evade);
  if (!target) return Unthreatened(params, evade);
  // From a point short of the target's nearest approach. One beyond it would send the agent at the target.
  constexpr Fixed kShort = 0.9_fx;
  const Fixed nearest_in = -Dot(target->offset, Normalize(target->velocity)) / Length(target->velocity);
  const Fixed time = std::max(std::min(nearest_in, evade.look_ahead.ToSeconds()), Fixed()) * kShort;
  return AwayFrom(params, agent, evade, target->offset + target->velocity * time, Length(target->offset));
}

}  // namespace

void AddFleeBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kMaxSpeedArray;
  AddBehavior<SteerFlee>(game, kArrays);
  AddBehavior<SteerEvade>(game, kArrays);
}

}  // namespace tactus::internal
