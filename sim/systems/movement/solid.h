// One obstacle, or one convex part of a static collider, as movers meet it.
#pragma once

#include <cstdint>
#include <tuple>

#include "sim/collision/box_tree.h"
#include "sim/collision/clearance.h"
#include "sim/collision/convex.h"
#include "sim/math/vector.h"
#include "sim/systems/obstacle.h"

namespace tactus::internal {

using collision::Clearance;
using collision::FineUnit;
using collision::Touch;

// An Obstacle at its place, with sizes inside their limits, or a Hull.
class Solid {
 public:
  // A convex solid that no obstacle can describe.
  struct Hull {
    explicit Hull(const collision::Convex& solid);

    collision::Convex convex;
    // Of its corners, to settle ties.
    uint64_t hash;
  };

  // The hull must outlive it.
  Solid(const Hull& hull, uint16_t groups, int dimensions);
  // `travel` is the step that brought it to `position` in this tick.
  Solid(const Obstacle& obstacle, Vec3 position, int dimensions, Vec3 travel = {});

  friend bool operator==(const Solid&, const Solid&) = default;

  uint16_t groups() const { return groups_; }
  Vec3 center() const { return shape_ == ObstacleShape::kWall ? position_ + extent_ / 2 : position_; }
  Vec3 travel() const { return travel_; }
  bool is_moving() const { return travel_ != Vec3(); }
  bool is_wall() const { return hull_ == nullptr ? shape_ == ObstacleShape::kWall : IsFlatHull(); }
  bool is_box() const { return shape_ == ObstacleShape::kBox && hull_ == nullptr; }
  bool is_hull() const { return hull_ != nullptr; }
  // Whether it is a box that stands still, which can merge with others.
  bool is_tile() const { return is_box() && !is_moving(); }
  // Whether it is a wall of no thickness, which has no inside.
  bool is_thin() const { return is_wall() && radius_ == 0; }
  // Orders solids by what they are, to settle ties.
  auto SortKey() const {
    return std::tuple(position_.x, position_.y, position_.z, extent_.x, extent_.y, extent_.z, radius_, shape_,
                      travel_.x, travel_.y, travel_.z, hull_ == nullptr ? 0 : hull_->hash);
  }

  // The smallest box around its corners, and around all of it.
  Box CoreBounds() const;
  Box TightBounds() const;
  // A box around all that it covered in this tick, with room for rounding.
  Box Bounds() const;
  // For a point within a few million units of Bounds.
  Clearance ClearanceOf(Vec3 point) const;
  // How far it reaches beyond such a point in a direction. That is kEndless up or down a tall solid.
  Fixed ExtentFrom(Vec3 point, const FineUnit& direction) const;

  static constexpr Fixed kEndless = 1'000'000'000;

  // Whether z plays no part.
  bool tall() const { return tall_; }
  // The solid is all that lies within this distance of the convex hull of its corners.
  Fixed radius() const { return radius_; }
  // Calls fn(point) for each corner: one for a circle or a sphere, two for a wall, and four or eight for a
  // box.
  template <class Fn>
  void ForEachCorner(Fn fn) const {
    if (hull_ != nullptr) {
      for (const Vec3 corner : hull_->convex.points()) {
        fn(corner);
        if (hull_->convex.extrusion != Vec3()) fn(corner + hull_->convex.extrusion);
      }
      return;
    }
    if (shape_ != ObstacleShape::kBox) {
      fn(position_);
      if (shape_ == ObstacleShape::kWall) fn(position_ + extent_);
      return;
    }
    for (int corner = 0; corner < (tall_ ? 4 : 8); ++corner) {
      const auto side = [&](int bit, Fixed half) { return (corner & bit) != 0 ? half : -half; };
      fn(position_ + Vec3{side(1, extent_.x), side(2, extent_.y), side(4, extent_.z)});
    }
  }

 private:
  bool IsFlatHull() const;

  // For a hull, this and the sizes below describe the box around its core.
  ObstacleShape shape_;
  // Whether z plays no part.
  bool tall_;
  uint16_t groups_;
  Fixed radius_;
  Vec3 position_;
  // Half of a box's size, or the whole of a wall's.
  Vec3 extent_;
  // A wall's direction, as a FineUnit.
  Vec3 along_;
  Vec3 travel_;
  const Hull* hull_ = nullptr;
};

}  // namespace tactus::internal
