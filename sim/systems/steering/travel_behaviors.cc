// GoForward, Wander and FollowPath.
#include <span>

#include "sim/ecs/system.h"
#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

Fixed PacedSpeed(const BehaviorParams& params, uint32_t agent, Fixed pace) {
  return params.max_speeds[agent] * std::clamp(pace, Fixed(), Fixed(1));
}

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

// The index of the point to head for, in a path that is not empty.
size_t NextPoint(const FollowPath& path, size_t count) { return std::min<size_t>(path.next, count - 1); }

Wish SteerFollowPath(const BehaviorParams& params, uint32_t agent, const FollowPath& path) {
  const std::span<const PathPoint> points = params.world.Items<PathPoint>(params.EntityOf(agent));
  if (points.empty()) return {};
  const size_t next = NextPoint(path, points.size());
  const Vec3 offset = points[next].at - params.transforms[agent].position;
  Fixed speed = PacedSpeed(params, agent, path.pace);
  if (next + 1 == points.size() && (!path.loop || next == 0))
    speed = std::min(speed, ArrivalSpeed(params, agent, Length(offset)));
  return WishOf(path, offset, speed);
}

// Moves each follower on to its next point.
class PathSystem : public System<PathSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Paths").InGroup(kPhysicsGroup).Before("Steering").NotPredicted();
  }

  void Update() override {
    world().Each([this](Entity entity, const Position& position, const FollowPath& path) {
      const std::span<const PathPoint> points = world().Items<PathPoint>(entity);
      if (points.size() < 2) return;
      const size_t next = NextPoint(path, points.size());
      if (!WithinDistance(position.value, points[next].at, Reach(entity, path))) return;
      if (path.loop || next + 1 < points.size())
        world().Edit<FollowPath>(entity).next = static_cast<uint16_t>((next + 1) % points.size());
    });
  }

 private:
  // At least a tick's travel and the radius of its tightest turn, or it could circle a point for ever.
  Fixed Reach(Entity entity, const FollowPath& path) const {
    const Velocity* velocity = world().Find<Velocity>(entity);
    if (velocity == nullptr) return path.radius;
    const Fixed speed = Length(velocity->value);
    Fixed reach = std::max(path.radius, Over(speed, world().tick_length()));
    constexpr Fixed kDegreesPerRadian = 57.3_fx;
    if (const Agility* agility = world().Find<Agility>(entity); agility != nullptr && agility->turn_rate > 0)
      reach = std::max(reach, speed * kDegreesPerRadian / agility->turn_rate);
    return reach;
  }
};

}  // namespace

void AddTravelBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kMaxSpeedArray;
  AddBehavior<SteerGoForward>(game, kArrays | kVelocityArray);
  AddBehavior<SteerWander>(game, kArrays | kVelocityArray);
  AddBehavior<SteerFollowPath>(game, kArrays);
  game.Add<PathPoint, PathSystem>();
}

}  // namespace tactus::internal
