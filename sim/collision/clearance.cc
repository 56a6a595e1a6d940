#include "sim/collision/clearance.h"

#include "sim/collision/distance.h"

namespace tactus::collision {

Clearance ClearanceFromConvex(Vec3 point, const Convex& solid, int dimensions) {
  const Separation apart =
      Separate({.corners = {dimensions == 2 ? ToVec3(point.xy()) : point}}, solid, dimensions);
  return {apart.distance, {apart.normal * FineUnit::kOne}};
}

}  // namespace tactus::collision
