#include "sim/collision/gjk.h"

#include <cstdint>

namespace tactus::collision {
namespace {

// Two prisms of 8 sides need about 10.
constexpr int kMaxGjkSteps = 32;
// A thousandth of a last place, which is still more than the rounding of an axis can cause.
constexpr Wide kLeastProgress(uint64_t{1} << (Axis::kBits - 10));

Vec3 FarthestCorner(const Convex& solid, const Axis& axis) {
  Vec3 best = solid.corners[0];
  Wide reach;
  for (size_t i = 1; i < solid.count; ++i) {
    const Wide along = axis.Project(solid.corners[i] - solid.corners[0]);
    if (along <= reach) continue;
    reach = along;
    best = solid.corners[i];
  }
  return axis.Project(solid.extrusion) > Wide() ? best + solid.extrusion : best;
}

// Whether the origin lies ahead of `from`, along `edge`.
bool LeadsNearer(Vec3 from, Vec3 edge) { return WideDot(from, edge).negative(); }

// Whether the origin lies outside the edge from `from` of a face that goes anticlockwise about `normal`.
bool IsOutsideEdge(Vec3 from, Vec3 edge, const Axis& normal) {
  return Axis::Across(edge, normal.vector()).Project(from).negative();
}

}  // namespace

CoreGap::CoreGap(const Convex& a, const Convex& b, Vec3 offset, Vec3 sweep) {
  KeepCorner({a.corners[0] - b.corners[0] + offset, b.corners[0]});
  for (int step = 0; step < kMaxGjkSteps && apart(); ++step) {
    const Vec3 of_a = FarthestCorner(a, -axis_) + (axis_.Project(sweep).negative() ? sweep : Vec3());
    const Vec3 of_b = FarthestCorner(b, axis_);
    const Corner next{of_a - of_b + offset, of_b};
    if (axis_.Project(simplex_[0].difference - next.difference) <= kLeastProgress) break;
    Include(next);
  }
}

// The nearest point is never on the side opposite the apex, so only the cone at the apex is searched.
void CoreGap::Include(const Corner& apex) {
  if (count_ == 3) return IncludeInTetrahedron(apex);
  if (count_ == 2) return IncludeInTriangle(apex);
  if (LeadsNearer(apex.difference, simplex_[0].difference - apex.difference))
    return KeepEdge(apex, simplex_[0]);
  KeepCorner(apex);
}

void CoreGap::KeepCorner(const Corner& apex) {
  simplex_[0] = apex;
  count_ = 1;
  axis_ = Axis::Along(apex.difference);
}

void CoreGap::KeepEdge(const Corner& apex, Corner other) {
  simplex_[0] = apex;
  simplex_[1] = other;
  count_ = 2;
  const Vec3 edge = other.difference - apex.difference;
  axis_ = Axis::Across(edge, Axis::Across(apex.difference, edge).vector());
}

void CoreGap::KeepFace(const Corner& apex, Corner first, Corner second, const Axis& normal) {
  simplex_ = {apex, first, second};
  count_ = 3;
  const Wide height = normal.Project(apex.difference);
  axis_ = height == Wide() ? Axis() : height.negative() ? -normal : normal;
}

void CoreGap::IncludeInTriangle(const Corner& apex) {
  const Vec3 top = apex.difference;
  const std::array edges = {simplex_[0].difference - top, simplex_[1].difference - top};
  const Axis normal = Axis::Across(edges[0], edges[1]);
  const std::array outside = {IsOutsideEdge(top, edges[0], normal), IsOutsideEdge(top, edges[1], -normal)};
  if (!outside[0] && !outside[1]) return KeepFace(apex, simplex_[0], simplex_[1], normal);
  for (size_t i = 0; i < 2; ++i) {
    if (outside[i] && LeadsNearer(top, edges[i])) return KeepEdge(apex, simplex_[i]);
  }
  KeepCorner(apex);
}

void CoreGap::IncludeInTetrahedron(const Corner& apex) {
  const Vec3 top = apex.difference;
  const std::array edges = {simplex_[0].difference - top, simplex_[1].difference - top,
                            simplex_[2].difference - top};
  // For each edge, how many of its two faces have the origin beyond it.
  std::array<int, 3> beyond = {};
  bool inside = true;
  for (size_t i = 0; i < 3; ++i) {
    const size_t j = (i + 1) % 3;
    const Axis normal = Axis::Across(edges[i], edges[j]);
    const Wide height = normal.Project(top);
    const bool faces_origin =
        height != Wide() && height.negative() == normal.Project(edges[(i + 2) % 3]).negative();
    const bool beyond_first = IsOutsideEdge(top, edges[i], normal);
    const bool beyond_second = IsOutsideEdge(top, edges[j], -normal);
    if (faces_origin && !beyond_first && !beyond_second)
      return KeepFace(apex, simplex_[i], simplex_[j], normal);
    inside = inside && !faces_origin;
    beyond[i] += beyond_first ? 1 : 0;
    beyond[j] += beyond_second ? 1 : 0;
  }
  if (inside) {
    axis_ = {};
    return;
  }
  // Fewer than two are left only by rounding, with the origin on the edge itself.
  for (const int faces : {2, 1, 0}) {
    for (size_t i = 0; i < 3; ++i) {
      if (beyond[i] == faces && LeadsNearer(top, edges[i])) return KeepEdge(apex, simplex_[i]);
    }
  }
  KeepCorner(apex);
}

Vec3 CoreGap::PointOfB() const {
  const Vec3 top = simplex_[0].difference;
  const std::array edges = {simplex_[1].difference - top, simplex_[2].difference - top};
  const Axis normal = count_ == 3 ? Axis::Across(edges[0], edges[1]) : Axis();
  Vec3 point = simplex_[0].of_b;
  for (size_t i = 0; i + 1 < count_; ++i) {
    // It leads towards this corner, and is level along the rest of the simplex.
    const Vec3 across =
        count_ == 3 ? Axis::Across(edges[1 - i], (i == 0 ? normal : -normal).vector()).vector() : edges[0];
    point += Portion(simplex_[i + 1].of_b - simplex_[0].of_b,
                     ShareOf(-WideDot(across, top), WideDot(across, edges[i])));
  }
  return point;
}

}  // namespace tactus::collision
