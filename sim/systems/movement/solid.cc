#include "sim/systems/movement/solid.h"

#include <algorithm>
#include <array>

#include "sim/base/hasher.h"
#include "sim/math/spatial_grid.h"

namespace tactus::internal {

Solid::Hull::Hull(const collision::Convex& solid) : convex(solid) {
  Hasher hasher;
  const auto add = [&](Vec3 v) { hasher.AddWords(std::array{v.x.raw(), v.y.raw(), v.z.raw()}); };
  std::ranges::for_each(convex.points(), add);
  add(convex.extrusion);
  hash = hasher.Finish();
}

Solid::Solid(const Hull& hull, uint16_t groups, int dimensions)
    : shape_(ObstacleShape::kBox),
      tall_(dimensions == 2),
      groups_(groups),
      radius_(hull.convex.radius),
      hull_(&hull) {
  const Box core = collision::CoreBoundsOf(hull.convex);
  extent_ = (core.max - core.min) / 2;
  position_ = core.min + extent_;
}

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
  if (hull_ != nullptr) {
    Fixed farthest = Fixed::Min();
    ForEachCorner([&](Vec3 corner) { farthest = std::max(farthest, direction.Measure(corner - point)); });
    return farthest + radius_;
  }
  const Fixed core = shape_ == ObstacleShape::kBox
                         ? FineUnit{{Abs(axes.x), Abs(axes.y), Abs(axes.z)}}.Measure(extent_)
                         : std::max(direction.Measure(extent_), Fixed());
  return direction.Measure(position_ - point) + core + radius_;
}

Clearance Solid::ClearanceOf(Vec3 point) const {
  if (hull_ != nullptr) return collision::ClearanceFromConvex(point, hull_->convex, tall_ ? 2 : 3);
  Vec3 offset = point - position_;
  if (tall_) offset.z = 0;
  Clearance clearance = shape_ == ObstacleShape::kBox ? collision::ClearanceFromBox(offset, extent_, tall_)
                        : shape_ == ObstacleShape::kWall
                            ? collision::ClearanceFromWall(offset, extent_, {along_})
                            : collision::ClearanceFromPoint(offset);
  clearance.gap -= radius_;
  return clearance;
}

bool Solid::IsFlatHull() const {
  return hull_->convex.count < 3 || (!tall_ && hull_->convex.extrusion == Vec3());
}

}  // namespace tactus::internal
