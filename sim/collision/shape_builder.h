#pragma once

#include <span>

#include "sim/collision/shape.h"
#include "sim/math/angle.h"

namespace tactus::collision {

// How some parts lie in their shape. They roll about x, pitch their +x upwards, turn about z, and then move.
struct Placement {
  Vec3 offset;
  Angle turn;
  Angle pitch;
  Angle roll;
};

// Collects parts, and checks nothing. Coordinates must be within a few million units.
class ShapeBuilder {
 public:
  explicit ShapeBuilder(int dimensions) : flat_(dimensions == 2) {}

  // Says how the next parts are made and placed, and how far their surfaces lie beyond their cores.
  void Begin(const Surface& surface, const Placement& placement, Fixed radius);

  // A point, a segment, or a convex polygon that goes anticlockwise. In 3 dimensions a `height` makes it a
  // prism, which reaches half as far above and below the points.
  void AddHull(std::span<const Vec3> points, Fixed height = 0);
  void AddBox(Vec3 center, Vec3 half_size);

  Shape Finish() &&;

 private:
  Vec3 Turned(Vec3 v) const;
  void FindBounds();

  bool flat_;
  Placement placement_;
  Fixed radius_;
  Shape shape_;
};

}  // namespace tactus::collision
