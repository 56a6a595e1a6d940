// A quick proof that two convex solids stay apart, which saves most exact casts on slopes and meshes.
#pragma once

#include <algorithm>
#include <utility>

#include "sim/collision/distance.h"
#include "sim/collision/shape.h"
#include "sim/systems/character/vertical.h"

namespace tactus::internal::walking {

// The least and the greatest that a solid reaches along an axis.
inline std::pair<Fixed, Fixed> SpanAlong(const collision::Convex& solid, Unit3 axis) {
  Fixed min = Fixed::Max(), max = Fixed::Min();
  for (const Vec3 point : solid.points()) {
    const Fixed reach = axis.Measure(point);
    min = std::min(min, reach);
    max = std::max(max, reach);
  }
  const Fixed depth = solid.extrusion == Vec3() ? Fixed() : axis.Measure(solid.extrusion);
  return {min + std::min(depth, Fixed()) - solid.radius, max + std::max(depth, Fixed()) + solid.radius};
}

// Whether a face of `solid` has all of a probe's step on its far side, by more than any rounding. `solid` is
// `part` of `shape`, turned by `turn`. False proves nothing.
inline bool ClearsAFace(const collision::Convex& probe, Vec3 step, const collision::Convex& solid,
                        const collision::Shape& shape, const collision::Part& part, collision::Unit2 turn,
                        int dimensions) {
  const auto parts_them = [&](Unit3 axis) {
    constexpr Fixed kMargin = Fixed::FromRaw(32);
    const auto [low, high] = SpanAlong(probe, axis);
    const auto [solid_low, solid_high] = SpanAlong(solid, axis);
    const Fixed travel = axis.Measure(step);
    return low + std::min(travel, Fixed()) > solid_high + kMargin ||
           high + std::max(travel, Fixed()) < solid_low - kMargin;
  };
  if (dimensions == 3) {
    const auto& corners = solid.corners;
    return solid.count >= 3 && parts_them(Vertical::Across(corners[1] - corners[0], corners[2] - corners[0]));
  }
  // A segment's two faces share an axis.
  const auto normals = shape.NormalsOf(part).first(solid.count == 2 ? 1 : solid.count);
  return std::ranges::any_of(normals, [&](collision::Unit2 normal) {
    const collision::Unit2 turned = turn.Turn(normal);
    return parts_them({turned.x, turned.y, 0});
  });
}

}  // namespace tactus::internal::walking
