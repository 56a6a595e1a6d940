// How far a point is from a ball, an upright box or a wall, in closed form. Movers ask this many times a
// tick. Replays pin every rounding here, which is why it is not that of Separate.
#pragma once

#include <cstdint>

#include "sim/collision/convex.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus::collision {

// A unit vector with 26 bits of fraction, so that a long step strays from it by little.
struct FineUnit {
  static constexpr int kBits = 26;
  static constexpr Fixed kOne = Fixed::FromRaw(int64_t{1} << kBits);

  // Zero stays zero.
  static FineUnit Along(Vec3 v) { return {WithLength(v, kOne)}; }

  // How far `v` goes this way.
  Fixed Measure(Vec3 v) const { return Times(v.x, axes.x) + Times(v.y, axes.y) + Times(v.z, axes.z); }
  Vec3 operator*(Fixed length) const {
    return {Times(length, axes.x), Times(length, axes.y), Times(length, axes.z)};
  }

  Vec3 axes;

 private:
  static Fixed Times(Fixed a, Fixed axis) {
    return Fixed::FromRaw(internal::MulShift(a.raw(), axis.raw(), kBits));
  }
};

// Where a point is, from the nearest point of a surface.
struct Clearance {
  // Negative inside.
  Fixed gap;
  // Outwards. Every shape is convex, so all of it lies behind the plane that these two describe.
  FineUnit normal;
};

// In these three, `offset` leads to the point from the solid's centre, or from the start of a wall.

inline Clearance ClearanceFromPoint(Vec3 offset) {
  if (offset == Vec3()) return {0, {{FineUnit::kOne, 0, 0}}};
  return {Length(offset), FineUnit::Along(offset)};
}

// A `tall` box has no top or bottom.
inline Clearance ClearanceFromBox(Vec3 offset, Vec3 half_size, bool tall) {
  const Vec3 outside = offset - Box{-half_size, half_size}.Clamp(offset);
  if (outside != Vec3()) return ClearanceFromPoint(outside);
  Clearance nearest{Fixed::Min(), {}};
  for (Fixed Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const Fixed gap = Abs(offset.*axis) - half_size.*axis;
    if (gap <= nearest.gap || (tall && axis == &Vec3::z)) continue;
    nearest = {gap, {}};
    nearest.normal.axes.*axis = offset.*axis < 0 ? -FineUnit::kOne : FineUnit::kOne;
  }
  return nearest;
}

// The wall lies in the plane, and `along` is the direction of its `span`.
inline Clearance ClearanceFromWall(Vec3 offset, Vec3 span, const FineUnit& along) {
  const Fixed progress = along.Measure(offset);
  if (progress <= 0) return ClearanceFromPoint(offset);
  if (const Fixed length = along.Measure(span); progress >= length)
    return ClearanceFromPoint(offset - along * length);
  const FineUnit left{{-along.axes.y, along.axes.x, 0}};
  const Fixed side = left.Measure(offset);
  return side >= 0 ? Clearance{side, left} : Clearance{-side, {-left.axes}};
}

// For any other solid, by Separate.
Clearance ClearanceFromConvex(Vec3 point, const Convex& solid, int dimensions);

}  // namespace tactus::collision
