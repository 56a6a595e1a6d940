// Closest points and casts between two convex solids, in 2 dimensions and 3.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/collision/convex.h"
#include "sim/collision/pose.h"

namespace tactus::collision {

// A direction in space, with kUnitBits fraction bits.
struct Unit3 {
  friend constexpr bool operator==(Unit3, Unit3) = default;
  constexpr Unit3 operator-() const { return {-x, -y, -z}; }
  constexpr Vec3 operator*(Fixed length) const {
    return {Scaled(length, x), Scaled(length, y), Scaled(length, z)};
  }
  // How far `v` goes this way.
  constexpr Fixed Measure(Vec3 v) const { return Scaled(v.x, x) + Scaled(v.y, y) + Scaled(v.z, z); }

  int32_t x = kUnitOne;
  int32_t y = 0;
  int32_t z = 0;
};

struct Separation {
  // Negative if they overlap: moving `a` that far along the normal parts them.
  Fixed distance;
  // Out of `b`, towards `a`.
  Unit3 normal;
  // The point of `b`'s surface that is nearest to `a`.
  Vec3 point;
};

// Results are good to a few last places, plus a billionth of the distances, and do not depend on where the
// origin is. In 2 dimensions every z must be 0, and so is the normal's.
Separation Separate(const Convex& a, const Convex& b, int dimensions);

struct Impact {
  // Of the step, from 0 to kUnitOne.
  int32_t fraction = 0;
  // There, as in Separation.
  Unit3 normal;
  Vec3 point;
  // Whether they overlapped before the step. The fraction is then 0.
  bool began_inside = false;
};

// Where `a`, moving by `step`, first touches `b`. It is never later than the true touch. Solids that only
// touch at the start meet only if the step leads into `b`. A solid that slides in the plane of a face does
// not meet it, so it crosses the seams of a floor.
//
// A ray is a point with no radius. It does meet an edge that it grazes, so it cannot pass between two solids
// that touch. If it starts on a flat `b`, any step across that leads into it.
std::optional<Impact> Cast(const Convex& a, Vec3 step, const Convex& b, int dimensions);

}  // namespace tactus::collision
