#include "sim/collision/polygon.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/collision/pose.h"
#include "sim/math/text.h"

namespace tactus::collision {
namespace {

// A point this near to a line is on it, as one typed with three decimals is.
constexpr Fixed kOnLine = 0.001_fx;

// Positive on the left of the line from `from` to `to`.
Fixed SideOf(Vec2 from, Vec2 to, Vec2 point) { return Unit2::Along(to - from).Left().Measure(point - from); }

void DropPointsOnEdges(std::vector<Vec2>& ring) {
  for (size_t i = 0; i < ring.size() && ring.size() > 2;) {
    const Vec2 before = ring[(i + ring.size() - 1) % ring.size()];
    const Vec2 after = ring[(i + 1) % ring.size()];
    const bool between =
        Abs(SideOf(before, after, ring[i])) <= kOnLine && Dot(ring[i] - before, after - ring[i]) >= 0;
    if (between || WithinDistance(ring[i], after, kOnLine)) {
      ring.erase(ring.begin() + static_cast<ptrdiff_t>(i));
      i = 0;
    } else {
      ++i;
    }
  }
}

}  // namespace

Result<std::vector<Vec3>> ConvexPolygon(std::span<const Vec2> points) {
  if (points.size() < 3) return InvalidArgument(Concat("a polygon needs at least 3, not ", points.size()));
  std::vector<Vec2> ring(points.begin(), points.end());
  DropPointsOnEdges(ring);
  const auto at = [&](size_t i) { return ring[i % ring.size()]; };
  Fixed twice_area;
  for (size_t i = 0; i < ring.size(); ++i) twice_area += Cross(at(i) - at(0), at(i + 1) - at(0));
  if (twice_area < 0) std::ranges::reverse(ring);

  for (size_t i = 0; i < ring.size() && ring.size() > 2; ++i) {
    if (SideOf(at(i), at(i + 2), at(i + 1)) > kOnLine) {
      return InvalidArgument(Concat("the polygon is concave at ", ToString(at(i + 1)),
                                    ": split it into convex parts, or use a chain"));
    }
  }
  std::vector<Vec3> corners;
  for (size_t i = 0; i < ring.size(); ++i) {
    Fixed width;
    for (const Vec2 point : ring) {
      const Fixed side = SideOf(at(i), at(i + 1), point);
      if (side < -kOnLine) return InvalidArgument("the polygon's edges cross: list its corners in order");
      width = std::max(width, side);
    }
    if (width < kMinThickness - Fixed::FromRaw(2)) {
      return InvalidArgument(Concat("the polygon is degenerate: it must be at least ",
                                    ToString(kMinThickness), " wide. For a line, use a segment"));
    }
    corners.push_back(ToVec3(at(i)));
  }
  return corners;
}

}  // namespace tactus::collision
