// Seek, Arrive, Pursue, Flee and Evade.
#include <optional>

#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/target_index.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

struct Target {
  // From the agent.
  Vec3 offset;
  Vec3 velocity;
};

template <class Behavior>
std::optional<Target> TargetOf(const BehaviorParams& params, uint32_t agent, const Behavior& behavior) {
  const Vec3 own = params.transforms[agent].position;
  std::optional<Entity> entity = behavior.entity;
  if (!entity && behavior.groups != 0) {
    entity = params.targets->Nearest(own, behavior.range, behavior.groups, params.EntityOf(agent));
    if (!entity) return std::nullopt;
  }
  Vec3 at = behavior.target;
  Vec3 velocity;
  if (entity) {
    // Markers must not change the match.
    const Position* position =
        entity->domain() == Domain::kGame ? params.world.Find<Position>(*entity) : nullptr;
    if (position == nullptr) return std::nullopt;
    at = position->value;
    const Velocity* moving = params.world.Find<Velocity>(*entity);
    if (moving != nullptr && !params.world.Has<Paused>(*entity)) velocity = moving->value;
  }
  if (params.world.settings().dimensions == 2) at.z = own.z;
  if (behavior.range > 0 && !WithinDistance(at, own, behavior.range)) return std::nullopt;
  return Target{at - own, velocity};
}

// Where the target will be when the agent could reach it, or after `most`.
Vec3 Predicted(const Target& target, Fixed speed, TimeSpan most) {
  // Each round is nearer to the time of meeting, if the agent is the faster.
  constexpr int kRounds = 3;
  const Fixed longest = std::max(most.ToSeconds(), Fixed());
  Vec3 offset = target.offset;
  for (int round = 0; round < kRounds && target.velocity != Vec3(); ++round)
    offset = target.offset + target.velocity * std::min(Length(offset) / speed, longest);
  return offset;
}

template <class Behavior>
Wish AwayFrom(const BehaviorParams& params, uint32_t agent, const Behavior& behavior, Vec3 offset,
              Fixed distance) {
  const Fixed urgency = behavior.range > 0 ? 2 - 2 * (distance / behavior.range) : 1;
  return WishOf(behavior, offset == Vec3() ? params.transforms[agent].Forward() : -offset,
                params.max_speeds[agent], urgency);
}

Wish SteerSeek(const BehaviorParams& params, uint32_t agent, const Seek& seek) {
  const std::optional<Target> target = TargetOf(params, agent, seek);
  return target ? WishOf(seek, target->offset, params.max_speeds[agent]) : Wish();
}

Wish SteerArrive(const BehaviorParams& params, uint32_t agent, const Arrive& arrive) {
  const std::optional<Target> target = TargetOf(params, agent, arrive);
  if (!target) return {};
  const Fixed left = Length(target->offset) - std::max(arrive.distance, Fixed());
  return WishOf(arrive, target->offset, ArrivalSpeed(params, agent, left));
}

Wish SteerPursue(const BehaviorParams& params, uint32_t agent, const Pursue& pursue) {
  const std::optional<Target> target = TargetOf(params, agent, pursue);
  const Fixed speed = params.max_speeds[agent];
  return target ? WishOf(pursue, Predicted(*target, speed, pursue.look_ahead), speed) : Wish();
}

Wish SteerFlee(const BehaviorParams& params, uint32_t agent, const Flee& flee) {
  const std::optional<Target> target = TargetOf(params, agent, flee);
  return target ? AwayFrom(params, agent, flee, target->offset, Length(target->offset)) : Wish();
}

Wish SteerEvade(const BehaviorParams& params, uint32_t agent, const Evade& evade) {
  const std::optional<Target> target = TargetOf(params, agent, evade);
  if (!target) return {};
  // From a point short of the target's nearest approach. One beyond it would send the agent at the target.
  constexpr Fixed kShort = 0.9_fx;
  const Fixed nearest_in = -Dot(target->offset, Normalize(target->velocity)) / Length(target->velocity);
  const Fixed time = std::max(std::min(nearest_in, evade.look_ahead.ToSeconds()), Fixed()) * kShort;
  return AwayFrom(params, agent, evade, target->offset + target->velocity * time, Length(target->offset));
}

}  // namespace

void AddTargetBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kMaxSpeedArray;
  AddBehavior<SteerSeek>(game, kArrays);
  AddBehavior<SteerArrive>(game, kArrays);
  AddBehavior<SteerPursue>(game, kArrays);
  AddBehavior<SteerFlee>(game, kArrays);
  AddBehavior<SteerEvade>(game, kArrays);
}

}  // namespace tactus::internal
