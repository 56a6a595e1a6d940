#include "sim/collision/convex.h"

#include "sim/math/spatial_grid.h"

namespace tactus::collision {

Box CoreBoundsOf(const Convex& solid) {
  internal::BoundingBox bounds;
  for (const Vec3 corner : solid.points()) {
    bounds.Include(corner);
    bounds.Include(corner + solid.extrusion);
  }
  return bounds.box;
}

Box BoundsOf(const Convex& solid) { return internal::Grown(CoreBoundsOf(solid), solid.radius); }

}  // namespace tactus::collision
