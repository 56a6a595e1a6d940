// The separating-axis test between two cores, at rest and in motion. Radii play no part.
#pragma once

#include <cstdint>

#include "sim/collision/axis.h"
#include "sim/collision/convex.h"

namespace tactus::collision {

// The shortest move that takes `a`'s core out of `b`'s, which it must touch.
struct WayOut {
  Axis axis;
  Fixed depth;
};
// Of equal ways it takes one through a face of `b`. Two points part along +x.
WayOut ShortestWayOut(const Convex& a, const Convex& b, int dimensions);

struct CoreCast {
  enum class Outcome : uint8_t {
    kMiss,
    kHit,
    kInside,
    kNoFace,  // They are points or lines that span no face between them, so this test cannot tell.
  };

  Outcome outcome = Outcome::kMiss;
  // Of a hit: the share of the step, and the direction out of `b`.
  Share time = 0;
  Axis axis;
};
// It follows the rules of Cast.
CoreCast CastCore(const Convex& a, Vec3 step, const Convex& b, int dimensions);

}  // namespace tactus::collision
