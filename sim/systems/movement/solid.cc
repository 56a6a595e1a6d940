#include "sim/systems/movement/solid.h"

#include <algorithm>

#include "sim/math/spatial_grid.h"

namespace tactus::internal {
namespace {

Clearance FromPoint(Vec3 offset) {
  if (offset == Vec3()) return {0, {{FineUnit::kOne, 0, 0}}};
  return {Length(offset), FineUnit::Along(offset)};
}

}  // namespace

Solid::Solid(const Obstacle& obstacle, Vec3 position, int dimensions, Vec3 travel)
    : shape_(obstacle.shape),
      tall_(dimensions == 2 || shape_ == ObstacleShape::kCircle || shape_ == ObstacleShape::kWall),
      groups_(obstacle.groups),
      radius_(std::clamp(obstacle.radius, Fixed(), kMaxObstacleSize)),
      position_(position),
      travel_(travel) {
  const Vec3 size = Grown(Box(), kMaxObstacleSize).Clamp(obstacle.size);
  if (shape_ == ObstacleShape::kBox) extent_ = Vec3{Abs(size.x), Abs(size.y), Abs(size.z)} / 2;
  if (shape_ == ObstacleShape::kWall) {
    extent_ = ToVec3(size.xy());
    along_ = FineUnit::Along(extent_).axes;
  }
}

Box Solid::CoreBounds() const {
  const Vec3 start = shape_ == ObstacleShape::kBox ? SaturatingSum(position_, -extent_) : position_;
  Box core = BoxAround(start, SaturatingSum(position_, extent_));
  if (tall_) core.min.z = Fixed::Min(), core.max.z = Fixed::Max();
  return core;
}

Box Solid::TightBounds() const { return Grown(CoreBounds(), radius_); }

Box Solid::Bounds() const {
  const Box now = TightBounds();
  BoundingBox covered{now};
  covered.Include(SaturatingSum(now.min, -travel_));
  covered.Include(SaturatingSum(now.max, -travel_));
  // The end of the longest wall strays from `along_` by less than this.
  constexpr Fixed kRounding = 0.02_fx;
  return Grown(covered.box, kRounding);
}

Fixed Solid::ExtentFrom(Vec3 point, const FineUnit& direction) const {
  const Vec3 axes = direction.axes;
  if (tall_ && axes.z != 0) return kEndless;
  const Fixed core = shape_ == ObstacleShape::kBox
                         ? FineUnit{{Abs(axes.x), Abs(axes.y), Abs(axes.z)}}.Measure(extent_)
                         : std::max(direction.Measure(extent_), Fixed());
  return direction.Measure(position_ - point) + core + radius_;
}

Clearance Solid::ClearanceOf(Vec3 point) const {
  Vec3 offset = point - position_;
  if (tall_) offset.z = 0;
  Clearance clearance = shape_ == ObstacleShape::kBox    ? FromBox(offset)
                        : shape_ == ObstacleShape::kWall ? FromWall(offset)
                                                         : FromPoint(offset);
  clearance.gap -= radius_;
  return clearance;
}

Clearance Solid::FromBox(Vec3 offset) const {
  const Vec3 outside = offset - Box{-extent_, extent_}.Clamp(offset);
  if (outside != Vec3()) return FromPoint(outside);
  Clearance nearest{Fixed::Min(), {}};
  for (Fixed Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const Fixed gap = Abs(offset.*axis) - extent_.*axis;
    if (gap <= nearest.gap || (tall_ && axis == &Vec3::z)) continue;
    nearest = {gap, {}};
    nearest.normal.axes.*axis = offset.*axis < 0 ? -FineUnit::kOne : FineUnit::kOne;
  }
  return nearest;
}

Clearance Solid::FromWall(Vec3 offset) const {
  const FineUnit along{along_};
  const Fixed progress = along.Measure(offset);
  if (progress <= 0) return FromPoint(offset);
  if (const Fixed length = along.Measure(extent_); progress >= length)
    return FromPoint(offset - along * length);
  const FineUnit left{{-along_.y, along_.x, 0}};
  const Fixed side = left.Measure(offset);
  return side >= 0 ? Clearance{side, left} : Clearance{-side, {-left.axes}};
}

}  // namespace tactus::internal
