#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "sim/math/vector.h"

namespace tactus::collision {

inline constexpr size_t kMaxPolygonPoints = 8;

// Every convex solid, in 2 dimensions and 3: all that lies within `radius` of a core. The core is a point, a
// segment or a flat polygon, swept along `extrusion`. So a sphere is a point with a radius, a capsule is a
// segment with one, and a box in 3 dimensions is a rectangle with an extrusion.
struct Convex {
  std::span<const Vec3> points() const { return {corners.data(), count}; }
  // Whether the core is a point, and whether that is all of it.
  bool is_point() const { return count == 1 && extrusion == Vec3(); }
  bool is_ray() const { return is_point() && radius == 0; }

  // A polygon's go anticlockwise, as seen from +z or from the end of the extrusion.
  std::array<Vec3, kMaxPolygonPoints> corners;
  size_t count = 1;
  // Zero in 2 dimensions.
  Vec3 extrusion;
  Fixed radius;
};

// The smallest boxes around its core, and around all of it.
Box CoreBoundsOf(const Convex& solid);
Box BoundsOf(const Convex& solid);

}  // namespace tactus::collision
