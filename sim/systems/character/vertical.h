#pragma once

#include <cstdint>

#include "sim/collision/distance.h"
#include "sim/math/angle.h"
#include "sim/math/vector.h"

namespace tactus::internal::walking {

using collision::Unit3;

// Which way is up for one character, and what it can stand on.
class Vertical {
 public:
  // `gravity` is along the world's vertical axis. With none, nothing is up, and every direction is level.
  Vertical(int dimensions, Fixed gravity, Angle max_slope)
      : up_{0, dimensions == 2 ? Against(gravity) : 0, dimensions == 2 ? 0 : Against(gravity)},
        least_floor_cosine_(Cos(max_slope) - Fixed::FromRaw(16)) {}

  bool exists() const { return up_.y != 0 || up_.z != 0; }
  Vec3 Up(Fixed height) const { return up_ * height; }
  Fixed HeightOf(Vec3 v) const { return up_.Measure(v); }
  Vec3 Level(Vec3 v) const { return v - Up(HeightOf(v)); }

  bool FacesUp(Unit3 normal) const { return HeightOf(normal * 1) > 0.02_fx; }
  bool IsFloor(Unit3 normal) const { return FacesUp(normal) && HeightOf(normal * 1) >= least_floor_cosine_; }
  // Whether two steep surfaces face each other, along a line that is gentle enough to walk.
  bool IsGully(Unit3 a, Unit3 b) const {
    const Vec3 line = Crease(a, b) * 1;
    return Upright(a).Measure(Upright(b) * 1) < 0 && Length(Level(line)) >= least_floor_cosine_;
  }
  // The normal of an upright wall in a surface's place. It is zero for a flat floor or ceiling.
  Unit3 Upright(Unit3 normal) const { return DirectionOf(Level(normal * kFine)); }
  // The height that a floor gains along a level step.
  Fixed RiseOf(Unit3 floor, Vec3 level) const { return -floor.Measure(level) / HeightOf(floor * 1); }

  // At right angles to both. It is zero if they are parallel.
  static Unit3 Across(Vec3 a, Vec3 b) { return DirectionOf(Cross(a, b)); }
  static Unit3 Crease(Unit3 a, Unit3 b) { return Across(a * kFine, b * kFine); }

 private:
  // The length at which a Vec3 holds a Unit3 exactly.
  static constexpr Fixed kFine = Fixed::FromRaw(collision::kUnitOne);

  static int32_t Against(Fixed gravity) {
    return gravity == 0 ? 0 : gravity < 0 ? collision::kUnitOne : -collision::kUnitOne;
  }
  static Unit3 DirectionOf(Vec3 v) {
    const Vec3 unit = WithLength(v, kFine);
    return {static_cast<int32_t>(unit.x.raw()), static_cast<int32_t>(unit.y.raw()),
            static_cast<int32_t>(unit.z.raw())};
  }

  Unit3 up_;
  Fixed least_floor_cosine_;
};

// `v` without the part that goes into a surface.
inline Vec3 Clipped(Vec3 v, Unit3 normal) {
  const Fixed out = normal.Measure(v);
  return out < 0 ? v - normal * out : v;
}

}  // namespace tactus::internal::walking
