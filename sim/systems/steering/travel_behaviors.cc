// GoForward and Wander.
#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

Wish SteerGoForward(const BehaviorParams& params, uint32_t agent, const GoForward& forward) {
  // A velocity is more exact than its angles, whose rounding would bend a straight line.
  const AgentTransform& transform = params.transforms[agent];
  const Vec3 velocity = params.velocities[agent];
  const bool along = velocity.xy() != Vec2() && transform.yaw == Heading(velocity.xy()) &&
                     transform.pitch == Atan2(velocity.z, Length(velocity.xy()));
  return WishOf(forward, along ? velocity : transform.Forward(), PacedSpeed(params, agent, forward.pace));
}

// Two numbers from -1 to 1 that drift smoothly to new values once each interval. They are a function of the
// time, so nothing is stored, and no thread or other agent affects them.
Vec2 Drift(const BehaviorParams& params, uint32_t agent, TimeSpan interval) {
  const auto length = static_cast<uint64_t>(std::max(interval, params.tick_length).raw());
  // Agents are out of step with each other.
  const uint64_t offset = High(Product(params.EntityOf(agent).id() * 0x9e37'79b9'7f4a'7c15, length));
  const uint64_t time = static_cast<uint64_t>(params.world.now().raw()) + offset;
  const auto value_at = [&](uint64_t step) {
    const uint64_t bits = params.RandomFor(agent, step).NextU64();
    return Vec2{Fixed::FromRaw(static_cast<int16_t>(bits) * 2),
                Fixed::FromRaw(static_cast<int16_t>(bits >> 16) * 2)};
  };
  return Lerp(value_at(time / length), value_at(time / length + 1), Fixed::Ratio(time % length, length));
}

Wish SteerWander(const BehaviorParams& params, uint32_t agent, const Wander& wander) {
  const Vec2 drift = Drift(params, agent, wander.interval);
  AgentTransform heading = params.transforms[agent];
  if (params.velocities[agent] == Vec3() && heading.yaw == Angle())
    heading.yaw = params.RandomFor(agent, UINT64_MAX).NextAngle();
  heading.yaw += Lerp(Angle(), wander.turn, drift.x);
  heading.pitch = params.world.settings().dimensions == 2 ? Angle() : Lerp(Angle(), wander.climb, drift.y);
  return WishOf(wander, heading.Forward(), PacedSpeed(params, agent, wander.pace));
}

}  // namespace

void AddTravelBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kVelocityArray | kMaxSpeedArray;
  AddBehavior<SteerGoForward>(game, kArrays);
  AddBehavior<SteerWander>(game, kArrays);
}

}  // namespace tactus::internal
