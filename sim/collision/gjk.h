// The nearest points of two cores, by the method of Gilbert, Johnson and Keerthi.
#pragma once

#include <array>
#include <cstddef>

#include "sim/collision/axis.h"
#include "sim/collision/convex.h"

namespace tactus::collision {

// It walks a simplex of the differences between the cores' corners towards the origin. Corners are never
// rounded and directions have 60 bits, so it tells touching from apart, and finds faces exactly.
class CoreGap {
 public:
  // `a` is moved by `offset`, and fills all of its way along `sweep` from there.
  CoreGap(const Convex& a, const Convex& b, Vec3 offset = {}, Vec3 sweep = {});

  bool apart() const { return !axis_.is_zero(); }
  // These two need them apart. The axis leads from `b` to `a`, and the gap is projected on it.
  const Axis& axis() const { return axis_; }
  Wide gap() const { return axis_.Project(simplex_[0].difference); }
  // The point of `b`'s core that is nearest to `a`'s.
  Vec3 PointOfB() const;

 private:
  struct Corner {
    Vec3 difference;
    Vec3 of_b;
  };

  // Adds a corner that is nearer along the axis, and keeps those that span the point nearest to the origin.
  void Include(const Corner& apex);
  void KeepCorner(const Corner& apex);
  void KeepEdge(const Corner& apex, Corner other);
  void KeepFace(const Corner& apex, Corner first, Corner second, const Axis& normal);
  void IncludeInTriangle(const Corner& apex);
  void IncludeInTetrahedron(const Corner& apex);

  std::array<Corner, 3> simplex_;
  size_t count_ = 0;
  Axis axis_;
};

}  // namespace tactus::collision
