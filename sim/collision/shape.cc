#include "sim/collision/shape.h"

#include <cstdlib>

#include "sim/math/spatial_grid.h"

namespace tactus::collision {
namespace {

// Half the size of the box around a turned one.
Vec3 TurnedHalfSize(Vec3 half, Unit2 turn) {
  const Unit2 size{std::abs(turn.x), std::abs(turn.y)};
  return {size.Measure(half.xy()), size.Measure({half.y, half.x}), half.z};
}

Box AroundCenter(Vec3 center, Vec3 half) {
  return {internal::SaturatingSum(center, -half), internal::SaturatingSum(center, half)};
}

}  // namespace

Convex Shape::Place(const Part& part, const Pose& pose) const {
  Convex convex{.count = 0, .extrusion = pose.turn.Turn(part.extrusion), .radius = part.radius};
  for (const Vec3 point : PointsOf(part)) convex.corners[convex.count++] = pose.ToWorld(point);
  return convex;
}

Box Shape::BoundsAt(const Pose& pose) const {
  if (is_boxed_) {
    return AroundCenter(center_ == Vec3() ? pose.position : pose.ToWorld(center_),
                        TurnedHalfSize(half_size_, pose.turn) + Vec3{rounding_, rounding_, rounding_});
  }
  internal::BoundingBox bounds;
  for (const Part& part : parts_) {
    const Box box = BoundsAt(part, pose);
    bounds.Include(box.min);
    bounds.Include(box.max);
  }
  return bounds.box;
}

Box Shape::BoundsAt(const Part& part, const Pose& pose) const {
  internal::BoundingBox core;
  for (const Vec3 point : PointsOf(part)) {
    core.Include(pose.turn.Turn(point));
    if (part.extrusion != Vec3()) core.Include(pose.turn.Turn(point + part.extrusion));
  }
  return internal::Grown({internal::SaturatingSum(pose.position, core.box.min),
                          internal::SaturatingSum(pose.position, core.box.max)},
                         part.radius);
}

Box Shape::ToLocal(const Pose& pose, const Box& box) {
  // No part is this far from its frame, and the sums below stay in range.
  const Box near = internal::Grown({pose.position, pose.position}, int64_t{1} << 40);
  const Vec3 min = near.Clamp(box.min) - pose.position;
  const Vec3 max = near.Clamp(box.max) - pose.position;
  if (pose.turn == Unit2()) return {min, max};
  const Vec3 half = TurnedHalfSize((max - min) / 2, pose.turn);
  const Vec3 center = (min + max) / 2;
  // It covers the rounding of a turn and its inverse.
  const Fixed rounding = Fixed::FromRaw(8) + (Abs(center.x) + Abs(center.y) + half.x + half.y) / 131'072;
  return internal::Grown(AroundCenter(pose.turn.Inverse().Turn(center), half), rounding);
}

}  // namespace tactus::collision
