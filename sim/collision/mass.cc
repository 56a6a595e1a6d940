#include "sim/collision/mass.h"

#include <algorithm>
#include <vector>

#include "sim/collision/shape.h"

namespace tactus::collision {
namespace {

// A region's area, and its first and second moments about the origin.
struct Moments {
  // Adds a region whose own moments are taken about `at`.
  void Add(Precise2 at, Precise own_area, Precise2 own_first, Precise own_second) {
    area += own_area;
    first += at * own_area + own_first;
    second += Dot(at, at) * own_area + Dot(at, own_first) * 2 + own_second;
  }

  Precise area;
  Precise2 first;
  Precise second;
};

// A part is its core, a strip along each edge, and a sector at each corner. Lengths are measured from its
// first point, in units of `size`, so that their fourth powers stay in range.
Moments MomentsOf(const Shape& shape, const Part& part, Precise size) {
  const std::span<const Vec3> points = shape.PointsOf(part);
  const std::span<const Unit2> normals = shape.NormalsOf(part);
  const auto point = [&](size_t i) { return Precise2((points[i % points.size()] - points[0]).xy()) / size; };
  const auto heading = [](Unit2 normal) { return Atan2(normal.y, normal.x); };
  const Precise r = Precise(part.radius) / size;
  Moments moments;
  for (size_t i = 0; i < points.size(); ++i) {
    const Precise2 p = point(i);
    const Precise2 q = point(i + 1);
    const Precise triangle = Cross(p, q) / 2;
    moments.Add({}, triangle, (p + q) * triangle / 3, (Dot(p, p) + Dot(p, q) + Dot(q, q)) * triangle / 6);

    const Precise2 normal(normals[i]);
    const Precise length = Dot(q - p, normal.Left());
    moments.Add((p + q + normal * r) / 2, length * r, {}, length * r * (length * length + r * r) / 12);

    const Unit2 next = normals[(i + 1) % points.size()];
    const Precise arc =
        points.size() == 1 ? Precise::TwoPi() : Precise::Radians((heading(next) - heading(normals[i])).raw());
    const Precise sector = arc * r * r / 2;
    moments.Add(q, sector, (normal - Precise2(next)).Left() * (r * r * r / 3), sector * r * r / 2);
  }
  return moments;
}

Fixed ReachOf(const Shape& shape, const Part& part, Vec2 from) {
  Fixed reach;
  for (const Vec3 point : shape.PointsOf(part)) reach = std::max(reach, Distance(point.xy(), from));
  return reach + part.radius;
}

Fixed HalfWidthOf(const Shape& shape, const Part& part) {
  const std::span<const Vec3> points = shape.PointsOf(part);
  Fixed width = Fixed::Max();
  for (size_t i = 0; i < points.size(); ++i) {
    Fixed depth;
    for (const Vec3 point : points)
      depth = std::max(depth, shape.NormalsOf(part)[i].Measure((points[i] - point).xy()));
    width = std::min(width, depth);
  }
  return width / 2 + part.radius;
}

}  // namespace

bool IsWithinMassReach(const Shape& shape) {
  return std::ranges::all_of(shape.parts(), [&](const Part& part) {
    return shape.SurfaceOf(part).sensor || ReachOf(shape, part, Vec2()) <= kMaxMassReach;
  });
}

Mass MassOf(const Shape& shape) {
  if (!IsWithinMassReach(shape)) return {};
  struct Piece {
    Precise mass;
    Precise2 center;
    Precise gyration_squared;
  };
  std::vector<Piece> pieces;
  Precise total;
  // Each piece is held to its share of the limit, so that the sum cannot overflow.
  const Precise heaviest = kMaxMass / static_cast<int>(std::max<size_t>(shape.parts().size(), 1));
  for (const Part& part : shape.parts()) {
    const Surface& surface = shape.SurfaceOf(part);
    if (surface.sensor || surface.density == 0) continue;
    const Vec2 origin = shape.PointsOf(part)[0].xy();
    const Precise size(ReachOf(shape, part, origin));
    const auto [area, first, second] = MomentsOf(shape, part, size);
    if (area <= 0) continue;
    const Precise2 center = first / area;
    const Precise mass =
        Precise::FromBits(MulDiv((area * size * size).raw(), surface.density.raw(), Fixed::kRawOne));
    pieces.push_back({std::min(mass, heaviest), Precise2(origin) + center * size,
                      (second / area - Dot(center, center)) * size * size});
    total += pieces.back().mass;
  }
  if (total == 0) return {};

  Precise2 center;
  for (const Piece& piece : pieces) center += piece.center * (piece.mass / total);
  Precise gyration_squared;
  for (const Piece& piece : pieces) {
    const Precise2 arm = piece.center - center;
    gyration_squared += (piece.gyration_squared + Dot(arm, arm)) * (piece.mass / total);
  }
  // The root of a raw Precise, taken as a Fixed, has 24 fraction bits.
  Mass mass{total, center.ToFixed(),
            Precise::FromBits<24>(Sqrt(Fixed::FromRaw(gyration_squared.raw())).raw()), 0, Fixed::Max()};
  for (const Part& part : shape.parts()) {
    if (shape.SurfaceOf(part).sensor) continue;
    mass.reach = std::max(mass.reach, ReachOf(shape, part, mass.center));
    mass.thinnest = std::min(mass.thinnest, HalfWidthOf(shape, part));
  }
  return mass;
}

}  // namespace tactus::collision
