#pragma once

#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/math/vector.h"

namespace tactus::collision {

// No solid is thinner than this: twice the overlap that contacts allow.
inline constexpr Fixed kMinThickness = 0.01_fx;

// The corners of a convex polygon, anticlockwise. The points may go either way round, repeat the first at the
// end, and lie along an edge. Any other outline is an error that names the point at fault.
Result<std::vector<Vec3>> ConvexPolygon(std::span<const Vec2> points);

}  // namespace tactus::collision
