#include "sim/systems/physics/continuous.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "sim/collision/distance.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/collision/placement.h"
#include "sim/systems/per_tick.h"
#include "sim/systems/physics/narrow_phase.h"

namespace tactus::internal {
namespace {

using collision::Convex;
using collision::kUnitOne;

// Scales a convex solid about the mean of its corners.
Convex Shrunk(Convex convex, int32_t fraction) {
  Vec3 sum;
  for (const Vec3 point : convex.points()) sum += point - convex.corners[0];
  const Vec3 middle = convex.corners[0] + sum / convex.count;
  for (size_t i = 0; i < convex.count; ++i)
    convex.corners[i] = middle + collision::Scaled(convex.corners[i] - middle, fraction);
  convex.radius = collision::Scaled(convex.radius, fraction);
  return convex;
}

// Where `moving` must stop, if it would go deep into `still`. A graze is left to the contacts, or a body
// would catch on every seam of the floor that it slides over.
std::optional<collision::Impact> DeepImpact(const Convex& moving, Vec3 step, const Convex& still) {
  std::optional<collision::Impact> deep = Cast(Shrunk(moving, kUnitOne / 4 * 3), step, still, 2);
  if (deep && deep->began_inside) deep = Cast(Shrunk(moving, kUnitOne / 8), step, still, 2);
  if (!deep || deep->began_inside) return std::nullopt;
  const std::optional<collision::Impact> first = Cast(moving, step, still, 2);
  return first && first->fraction > 0 ? first : deep;
}

// The first deep impact of a body that ends at `end`, after a step that is relative to `other`.
int32_t FractionUntil(const Proxy& body, collision::Pose end, Vec2 step, const Proxy& other,
                      WorkMeter& meter) {
  const collision::Pose start{end.position - ToVec3(step), end.turn};
  int32_t fraction = kUnitOne;
  for (const collision::Part& own : body.shape().parts()) {
    const collision::Surface& mine = body.shape().SurfaceOf(own);
    if (mine.sensor || meter.stopped()) continue;
    const Convex moving = body.shape().Place(own, start);
    other.shape().ForEachPartAlong(
        other.pose, body.shape().BoundsAt(own, start), ToVec3(step), [&](const collision::Part& part) {
          const collision::Surface& theirs = other.shape().SurfaceOf(part);
          meter.Count(2 * kStepsPerPair);
          if (theirs.sensor || !mine.layers.Meets(theirs.layers)) return fraction;
          const std::optional<collision::Impact> impact =
              DeepImpact(moving, ToVec3(step), other.shape().Place(part, other.pose));
          if (!impact) return fraction;
          const collision::Unit2 outwards{impact->normal.x, impact->normal.y};
          if ((!theirs.one_way || IsAbove(other, outwards)) && (!mine.one_way || IsAbove(body, -outwards)))
            fraction = std::min(fraction, impact->fraction);
          return fraction;
        });
  }
  return fraction;
}

// All that it covered on its way to `end`.
Box Swept(const Box& end, Vec2 step) { return SweptBox(end, -ToVec3(step)); }

}  // namespace

void ContinuousCollision::IndexTargets(const ColliderIndex& index, const PairCache& pairs, Bodies& bodies) {
  items_.clear();
  const auto is_bullet = [&](uint32_t slot) { return bodies.awake()[slot].bullet; };
  if (std::ranges::none_of(bodies.fast(), is_bullet)) return;
  for (const uint32_t slot : bodies.fast()) {
    const ProxyId id = pairs.awake()[slot];
    if (!is_bullet(slot)) items_.push_back({id, Swept(index[id].bounds, bodies.awake()[slot].step)});
  }
  targets_.Assign(items_);
}

void ContinuousCollision::Run(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
                              const JointSet& joints, Bodies& bodies, WorkBudget& budget) {
  stops_.clear();
  is_fast_.assign(bodies.awake().size(), 0);
  for (const uint32_t slot : bodies.fast()) is_fast_[slot] = 1;
  const PerTick per_tick(world.state());
  const auto slot_of = [&](ProxyId id) { return pairs[id].slot; };
  IndexTargets(index, pairs, bodies);
  for (const uint32_t slot : bodies.fast()) {
    const AwakeBody& awake = bodies.awake()[slot];
    const ProxyId id = pairs.awake()[slot];
    const Proxy& body = index[id];
    WorkMeter meter(budget);
    Stop stop{body.entity, {}, 0};
    // Ties go to the lower id, so the order of the tree's visits does not matter.
    std::tuple<int32_t, Entity> first{kUnitOne, Entity()};
    Vec2 correction;
    const auto sweep = [&](ProxyId other_id, Vec2 others_step) {
      const Proxy& other = index[other_id];
      const Vec2 step = awake.step + stop.correction - others_step;
      const Box end{body.bounds.min + ToVec3(stop.correction), body.bounds.max + ToVec3(stop.correction)};
      if (!collision::Touch(Swept(end, step), other.bounds) || !MayCollide(body, other) ||
          joints.KeepsApart(body.entity, other.entity))
        return;
      if ((Abs(step.x) + Abs(step.y)) * 4 <= body.shape().mass().thinnest) return;
      const int32_t fraction = FractionUntil(
          body, {body.pose.position + ToVec3(stop.correction), body.pose.turn}, step, other, meter);
      if (std::tuple(fraction, other.entity) >= first) return;
      first = {fraction, other.entity};
      correction = -collision::Scaled(step, kUnitOne - fraction);
    };
    const auto take_first = [&] {
      stop.correction += correction;
      stop.lost = std::max(stop.lost, kUnitOne - std::get<0>(first));
      first = {kUnitOne, Entity()};
      correction = {};
    };

    // What moves is met as it ends, and may carry the body along. So what is static has the last word.
    const Box swept = Swept(body.bounds, awake.step);
    // One that is inside a heap of others is past such care, which would cost the square of their number.

    index.ForEachMovableNear(swept, [&](ProxyId other) {
      if (other == id || (awake.in_heap && index[other].is_dynamic()) ||
          !collision::Touch(swept, index[other].bounds))
        return;
      if (index[other].mobility == Mobility::kMoving)
        return sweep(other, per_tick(Drift(WorldView(world.state()), index[other].entity).velocity));
      if (index[other].mobility == Mobility::kAsleep) return sweep(other, Vec2());
      // Two fast ones that both gave way would change places.
      if (is_fast_[slot_of(other)] == 0) sweep(other, bodies.awake()[slot_of(other)].step);
    });
    if (awake.bullet)
      targets_.ForEachTouching(swept, [&](ProxyId other) {
        const Vec2 step = bodies.awake()[slot_of(other)].step;
        if (collision::Touch(swept, Swept(index[other].bounds, step))) sweep(other, step);
      });
    take_first();
    const Box reach = BoxAround(swept.min, swept.max, body.bounds.min + ToVec3(stop.correction),
                                body.bounds.max + ToVec3(stop.correction));
    index.ForEachStaticNear(reach, [&](ProxyId other) { sweep(other, Vec2()); });
    take_first();
    if (stop.lost > 0) stops_.push_back(stop);
    if (budget.exhausted()) return;
  }

  const Vec3 fall = per_tick(world.Singleton<builtin::Physics>().gravity);
  for (const Stop& stop : stops_) {
    world.Edit<Position>(stop.entity).value += ToVec3(stop.correction);
    bool free = world.Items<builtin::BodyContact>(stop.entity).empty();
    joints.ForEachOf(stop.entity, [&](const JointSet::Link&) { free = false; });
    // It did not fall in the time that it lost, and would otherwise bounce too high.
    if (!free) continue;
    Vec3& velocity = world.Edit<Velocity>(stop.entity).value;
    const Vec3 gained = fall * world.Get<builtin::RigidBody>(stop.entity).gravity_scale;
    velocity = ClampLength(velocity - collision::Scaled(gained, stop.lost), builtin::kMaxBodySpeed);
  }
}

}  // namespace tactus::internal
