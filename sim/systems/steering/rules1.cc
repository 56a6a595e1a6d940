#include "sim/systems/steering/rules1.h"

#include <algorithm>

#include "sim/systems/movement/solid.h"
#include "sim/systems/steering/paths.h"
#include "sim/systems/steering/targets.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal::rules1 {
namespace {

// The speed at which to go on, with `distance` left before a stop.
Fixed ArrivalSpeed(const BehaviorParams& params, uint32_t agent, Fixed distance) {
  return std::clamp(distance / BrakingTime(params, agent), Fixed(), params.max_speeds[agent]) *
         RoomToArrive(params, agent);
}

// At least a tick's travel and the radius of its tightest turn, or it could circle a point for ever.
Fixed Reach(const WorldView& world, Entity entity, const FollowPath& path) {
  const Velocity* velocity = world.Find<Velocity>(entity);
  if (velocity == nullptr) return path.radius;
  const Fixed speed = Length(velocity->value);
  Fixed reach = std::max(path.radius, Over(speed, world.tick_length()));
  if (const Agility* agility = world.Find<Agility>(entity); agility != nullptr && agility->turn_rate > 0)
    reach = std::max(reach, speed * 57.3_fx / agility->turn_rate);
  return reach;
}

}  // namespace

Wish Steer(const BehaviorParams& params, uint32_t agent, const Seek& seek) {
  const std::optional<Target> target = TargetOf(params, agent, seek);
  return target ? WishOf(seek, target->offset, params.max_speeds[agent]) : Wish();
}

Wish Steer(const BehaviorParams& params, uint32_t agent, const Arrive& arrive) {
  const std::optional<Target> target = TargetOf(params, agent, arrive);
  if (!target) return {};
  const Fixed left = Length(target->offset) - std::max(arrive.distance, Fixed());
  return WishOf(arrive, target->offset, ArrivalSpeed(params, agent, left));
}

Wish Steer(const BehaviorParams& params, uint32_t agent, const Pursue& pursue) {
  const std::optional<Target> target = TargetOf(params, agent, pursue);
  const Fixed speed = params.max_speeds[agent];
  return target ? WishOf(pursue, Predicted(*target, speed, pursue.look_ahead), speed) : Wish();
}

Wish Steer(const BehaviorParams& params, uint32_t agent, const FollowPath& path) {
  const std::span<const PathPoint> points = params.world.Items<PathPoint>(params.EntityOf(agent));
  if (points.empty()) return {};
  const size_t next = NextPoint(path, points.size());
  const Vec3 offset = points[next].at - params.transforms[agent].position;
  Fixed speed = PacedSpeed(params, agent, path.pace);
  if (EndsAt(path, next, points.size())) speed = std::min(speed, ArrivalSpeed(params, agent, Length(offset)));
  return WishOf(path, offset, speed);
}

void AdvancePath(const WorldView& world, Entity entity, FollowPath& path) {
  const std::span<const PathPoint> points = world.Items<PathPoint>(entity);
  if (points.empty()) return;
  const size_t next = NextPoint(path, points.size());
  if (!EndsAt(path, next, points.size()) &&
      WithinDistance(world.Position(entity), points[next].at, Reach(world, entity, path)))
    path.next = static_cast<uint16_t>((next + 1) % points.size());
}

Vec3 WithinAgility(const Agility& agility, TimeSpan tick_length, Vec3 velocity, std::optional<Angle> facing,
                   Vec3 next) {
  if (agility.acceleration > 0) {
    const Fixed most = std::max(Over(agility.acceleration, tick_length), Fixed::Epsilon());
    next = velocity + ClampLength(next - velocity, most);
  }
  const Fixed degrees = Over(agility.turn_rate, tick_length);
  if (agility.turn_rate <= 0 || degrees >= 180 || (velocity == Vec3() && !facing)) return next;

  const FineUnit forward = FineUnit::Along(velocity == Vec3() ? ToVec3(Direction(*facing)) : velocity);
  const Fixed ahead = forward.Measure(next);
  Vec3 side = next - forward * ahead;
  if (Atan2(Length(side), ahead) <= Angle::Degrees(degrees)) return next;
  // Straight back, it turns left, and from straight up or down along x.
  if (WithinDistance(side, {}, Fixed::FromRaw(64))) {
    side = forward.axes.xy() == Vec2() ? Vec3{1, 0, 0} : Vec3{-forward.axes.y, forward.axes.x, 0};
  }
  // Keeping the length while narrowing the angle only brings it nearer to `velocity`.
  const Vec2 turned = Rotate({Length(next), 0}, Angle::Degrees(degrees));
  return forward * turned.x + FineUnit::Along(side) * turned.y;
}

}  // namespace tactus::internal::rules1
