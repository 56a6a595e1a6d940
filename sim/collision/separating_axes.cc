#include "sim/collision/separating_axes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>

namespace tactus::collision {
namespace {

constexpr Vec3 kPlaneNormal{0, 0, 1};

// The directions of a core's edges, with opposite ones only once. The extrusion is the last.
class EdgeDirections {
 public:
  explicit EdgeDirections(const Convex& solid) {
    for (size_t i = 0; i < solid.count; ++i) {
      const Vec3 edge = solid.corners[i + 1 == solid.count ? 0 : i + 1] - solid.corners[i];
      if (edge != Vec3() && std::ranges::count(all(), -edge) == 0) edges_[count_++] = edge;
    }
    outline_ = count_;
    if (solid.extrusion != Vec3()) edges_[count_++] = solid.extrusion;
  }

  std::span<const Vec3> all() const { return {edges_.data(), count_}; }
  std::span<const Vec3> outline() const { return {edges_.data(), outline_}; }

 private:
  std::array<Vec3, kMaxPolygonPoints + 1> edges_;
  size_t count_ = 0;
  size_t outline_ = 0;
};

// Calls fn(axis) for the normal of each face of the cores' difference, `b`'s own first, while it returns
// true.
template <class Fn>
bool ForEachFaceAxis(const Convex& a, const Convex& b, int dimensions, Fn fn) {
  const auto across = [&](Vec3 first, Vec3 second) {
    const Axis axis = Axis::Across(first, second);
    return axis.is_zero() || fn(axis);
  };
  const auto own_faces = [&](const Convex& solid, const EdgeDirections& edges) {
    const Vec3 rise = dimensions == 2 ? kPlaneNormal : solid.extrusion;
    const auto& corners = solid.corners;
    // Corners that are far apart give the best normal.
    if (dimensions == 3 && solid.count > 2 &&
        !across(corners[solid.count / 3] - corners[0], corners[2 * solid.count / 3] - corners[0]))
      return false;
    return rise == Vec3() ||
           std::ranges::all_of(edges.outline(), [&](Vec3 edge) { return across(edge, rise); });
  };
  const EdgeDirections of_b(b);
  if (!own_faces(b, of_b)) return false;
  if (a.is_point()) return true;
  const EdgeDirections of_a(a);
  if (!own_faces(a, of_a)) return false;
  return dimensions == 2 || std::ranges::all_of(of_a.all(), [&](Vec3 first) {
           return std::ranges::all_of(of_b.all(), [&](Vec3 second) { return across(first, second); });
         });
}

// The moves of `a` along an axis that leave its shadow on it touching `b`'s.
struct Shadow {
  Shadow(const Convex& a, const Convex& b, const Axis& axis) {
    low = high = axis.Project(b.corners[0] - a.corners[0]);
    Widen(b, axis);
    Widen(a, -axis);
  }

  Wide low, high;

 private:
  void Widen(const Convex& solid, const Axis& axis) {
    Wide least, most;
    for (size_t i = 1; i < solid.count; ++i) {
      const Wide along = axis.Project(solid.corners[i] - solid.corners[0]);
      least = std::min(least, along);
      most = std::max(most, along);
    }
    const Wide rise = axis.Project(solid.extrusion);
    low = low + least + std::min(rise, Wide());
    high = high + most + std::max(rise, Wide());
  }
};

// Whether the step passes beside cores that are flat, so that their faces do not bound them. Two triangles
// test the edge that they share on the same axis, so no ray passes between them.
bool PassesBeside(const Convex& a, Vec3 step, const Convex& b, int dimensions) {
  const auto parts_them = [&](Vec3 edge) {
    const Shadow shadow(a, b, Axis::Across(edge, step));
    return shadow.low > Wide() || shadow.high < Wide();
  };
  if (dimensions == 2) return parts_them(kPlaneNormal);
  return std::ranges::any_of(EdgeDirections(b).all(), parts_them) ||
         std::ranges::any_of(EdgeDirections(a).all(), parts_them);
}

// The part of a step during which the shadows touch on every axis so far.
struct Passage {
  // Returns false if there is none.
  bool Narrow(const Shadow& shadow, Wide move, const Axis& axis) {
    const auto [low, high] = shadow;
    const Wide slack = axis.Slack();
    has_face = true;
    is_flat = is_flat || high - low < kFlatWidth;
    if (low > move || high < Wide()) return false;
    const bool starts_before = low >= -slack;
    const bool starts_after = high <= slack;
    if (move <= slack) {
      grazes = grazes || starts_before || starts_after;
      return !starts_before || !starts_after;
    }
    if (starts_after && !starts_before) return false;
    if (const Share time = ShareOf(low, move); starts_before && time > enter) {
      enter = time;
      normal = -axis;
    }
    leave = std::min(leave, ShareOf(high, move));
    return enter <= leave + kShareRounding;
  }

  static constexpr Share kShareRounding = 4;
  // Several last places, by which rounding can bend a polygon.
  static constexpr Wide kFlatWidth{uint64_t{8} << Axis::kBits};

  // Negative while it starts within every shadow.
  Share enter = -1;
  Share leave = kWholeShare;
  Axis normal;
  bool has_face = false;
  bool is_flat = false;
  // It moves in the plane of a face.
  bool grazes = false;
};

}  // namespace

WayOut ShortestWayOut(const Convex& a, const Convex& b, int dimensions) {
  std::optional<WayOut> best;
  ForEachFaceAxis(a, b, dimensions, [&](const Axis& axis) {
    const Shadow shadow(a, b, axis);
    const bool forwards = shadow.high <= -shadow.low;
    const Fixed depth = Ruler(axis).LengthOf(forwards ? shadow.high : -shadow.low);
    if (!best || depth < best->depth) best = {forwards ? axis : -axis, depth};
    return best->depth > 0;
  });
  if (best) return *best;
  // They lie on one line, and any way across it parts them.
  for (const Convex* solid : {&b, &a}) {
    const EdgeDirections edges(*solid);
    if (edges.all().empty()) continue;
    const Axis level = Axis::Across(edges.all()[0], kPlaneNormal);
    if (!level.is_zero()) return {level, 0};
  }
  return {Axis::Along({1, 0, 0}), 0};
}

CoreCast CastCore(const Convex& a, Vec3 step, const Convex& b, int dimensions) {
  Passage passage;
  const bool meets = ForEachFaceAxis(a, b, dimensions, [&](const Axis& either) {
    const Wide move = either.Project(step);
    const Axis axis = move.negative() ? -either : either;
    return passage.Narrow(Shadow(a, b, axis), move.negative() ? -move : move, axis);
  });
  if (!passage.has_face) return {CoreCast::Outcome::kNoFace};
  if (!meets || (passage.grazes && (!a.is_point() || passage.enter <= 0))) return {};
  if (passage.enter < 0) return {CoreCast::Outcome::kInside};
  if (passage.is_flat && PassesBeside(a, step, b, dimensions)) return {};
  return {CoreCast::Outcome::kHit, passage.enter, passage.normal};
}

}  // namespace tactus::collision
