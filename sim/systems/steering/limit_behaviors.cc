// KeepHeight, StayInBounds and AvoidObstacles.
#include <optional>

#include "sim/systems/movement/sweep.h"
#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

Wish SteerKeepHeight(const BehaviorParams& params, uint32_t agent, const KeepHeight& keep) {
  if (params.world.settings().dimensions == 2) return {};
  // It keeps this much say at its height, to level off. With less say, it must plan further ahead.
  constexpr Fixed kLeastUrgency = 0.25_fx;
  const Fixed shortfall = keep.height - params.transforms[agent].position.z;
  const Fixed fastest = params.max_speeds[agent] / 2;
  const Fixed climb = std::clamp(shortfall * kLeastUrgency / BrakingTime(params, agent), -fastest, fastest);
  const Vec3 wanted = ToVec3(params.velocities[agent].xy(), climb);
  return WishOf(keep, wanted, Length(wanted), std::max(Abs(shortfall) / keep.tolerance, kLeastUrgency));
}

Wish SteerStayInBounds(const BehaviorParams& params, uint32_t agent, const StayInBounds& stay) {
  const std::optional<Box>& box = stay.box ? stay.box : params.world.settings().bounds;
  if (!box) return {};
  const Fixed margin = ClampedRange(stay.margin);
  // Acting on this, rather than on where the agent is, turns it in time and without swinging to and fro.
  Fixed time = BrakingTime(params, agent);
  if (params.world.rules_version() > 1) time = std::max(time, params.tick_length.ToSeconds());
  const Vec3 ahead = params.transforms[agent].position + params.velocities[agent] * time;
  Vec3 inwards;
  for (Fixed Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const Fixed middle = Lerp(box->min.*axis, box->max.*axis, 0.5_fx);
    const Fixed low = std::min(box->min.*axis + margin, middle);
    const Fixed high = std::max(box->max.*axis - margin, middle);
    inwards.*axis = std::clamp(ahead.*axis, low, high) - ahead.*axis;
  }
  if (params.world.settings().dimensions == 2) inwards.z = 0;
  if (inwards == Vec3()) return {};
  return WishOf(stay, inwards, params.max_speeds[agent], Length(inwards) / margin);
}

// This is a reflex, which knows only the velocity. An agent with a goal, or one that is held up, plans its
// way round instead: see avoidance.h.
Wish SteerAvoidObstacles(const BehaviorParams& params, uint32_t agent, const AvoidObstacles& avoid) {
  Body body = BodyOf(params, agent);
  body.radius = std::min(body.radius + ClampedRange(avoid.margin), kMaxObstacleSize);
  const Vec3 step = ClampLength(params.velocities[agent] * avoid.look_ahead.ToSeconds(), kMaxSweep);
  const std::optional<Hit> hit = FirstHit(*params.obstacles, body, step);
  if (!hit) return {};
  const Vec3 normal = hit->normal * 1;
  const auto along_surface = [&](Vec3 v) { return v - hit->normal * hit->normal.Measure(v); };
  Vec3 aside = along_surface(Normalize(step));
  // Within 45 degrees of head on, it makes for the nearer edge of a flat face. Else it could stall where the
  // face is nearest to its goal.
  if (WithinDistance(aside, {}, 0.7_fx)) {
    Vec3 off_center = along_surface(body.position + hit->travel - hit->solid->center());
    if (normal.xy() != Vec2() && normal.z == 0) off_center.z = 0;
    aside += ClampLength(off_center, 1);
  }
  // With no side to prefer, it turns right, and from straight above along x.
  if (WithinDistance(aside, {}, 0.01_fx))
    aside = normal.xy() == Vec2() ? Vec3{1, 0, 0} : Vec3{-normal.y, normal.x, 0};
  // It leans a little away from the surface, and makes up the speed that turning costs.
  constexpr Fixed kAway = 0.25_fx;
  constexpr Fixed kHaste = 1.5_fx;
  return WishOf(avoid, Normalize(aside) + normal * kAway, Length(params.velocities[agent]) * kHaste,
                2 - 2 * hit->share);
}

}  // namespace

void AddLimitBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kVelocityArray;
  AddBehavior<SteerKeepHeight>(game, kArrays | kMaxSpeedArray);
  AddBehavior<SteerStayInBounds>(game, kArrays | kMaxSpeedArray);
  AddBehavior<SteerAvoidObstacles>(game, kArrays);
}

}  // namespace tactus::internal
