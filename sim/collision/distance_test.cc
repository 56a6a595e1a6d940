#include "sim/collision/distance.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <vector>

#include "gtest/gtest.h"
#include "sim/math/random.h"
#include "sim/math/testing.h"

namespace tactus::collision {
namespace {

constexpr double kPlace = 1.0 / 65'536;

struct Real3 {
  Real3(double x, double y, double z) : x(x), y(y), z(z) {}
  Real3(Vec3 v) : Real3(v.x.ToDouble(), v.y.ToDouble(), v.z.ToDouble()) {}
  Real3(Unit3 u) : Real3(Real3(u.x, u.y, u.z) * (1.0 / kUnitOne)) {}
  Real3 operator+(Real3 o) const { return {x + o.x, y + o.y, z + o.z}; }
  Real3 operator-(Real3 o) const { return *this + o * -1; }
  Real3 operator*(double s) const { return {x * s, y * s, z * s}; }
  double Dot(Real3 o) const { return x * o.x + y * o.y + z * o.z; }
  Real3 Cross(Real3 o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
  double Length() const { return std::sqrt(Dot(*this)); }

  double x, y, z;
};

std::vector<Real3> CornersOf(const Convex& solid) {
  std::vector<Real3> corners;
  for (const Vec3 point : solid.points()) {
    corners.emplace_back(point);
    if (solid.extrusion != Vec3()) corners.emplace_back(point + solid.extrusion);
  }
  return corners;
}

// The reference. The signed distance is the widest gap between the shadows on any direction, and the best is
// across two chords, from a corner to a chord, or between two corners.
double TrueDistance(const Convex& a, const Convex& b, int dimensions, Real3 offset = Vec3()) {
  std::vector<Real3> of_a = CornersOf(a);
  const std::vector<Real3> of_b = CornersOf(b);
  for (Real3& corner : of_a) corner = corner + offset;
  double best = -1e18;
  const auto consider = [&](Real3 way) {
    if (way.Length() < 1e-14) return;
    way = way * (1 / way.Length());
    std::array low = {1e18, 1e18}, high = {-1e18, -1e18};
    for (const size_t side : {0, 1}) {
      for (const Real3 corner : side == 0 ? of_a : of_b) {
        low[side] = std::min(low[side], way.Dot(corner));
        high[side] = std::max(high[side], way.Dot(corner));
      }
    }
    best = std::max({best, low[0] - high[1], low[1] - high[0]});
  };
  std::vector<Real3> chords = {{0, 0, 1}};
  const auto add_chords = [&](const std::vector<Real3>& own, const std::vector<Real3>& other) {
    for (size_t i = 0; i < own.size(); ++i) {
      for (const Real3 corner : other) consider(corner - own[i]);
      for (size_t j = 0; j < i; ++j) {
        const Real3 chord = chords.emplace_back(own[i] - own[j]);
        for (const Real3 corner : other) consider(chord.Cross((corner - own[i]).Cross(chord)));
      }
    }
  };
  add_chords(of_a, of_b);
  add_chords(of_b, of_a);
  consider({1, 0, 0});
  for (size_t i = 0; i < (dimensions == 2 ? 1 : chords.size()); ++i) {
    for (size_t j = i + 1; j < chords.size(); ++j) consider(chords[i].Cross(chords[j]));
  }
  return best - (a.radius + b.radius).ToDouble();
}

Convex Hull(std::initializer_list<Vec3> points, Fixed radius = 0, Vec3 extrusion = {}) {
  Convex solid{.count = points.size(), .extrusion = extrusion, .radius = radius};
  std::ranges::copy(points, solid.corners.begin());
  return solid;
}

Convex Block(Vec3 min, Vec3 max) {
  return Hull({min, {max.x, min.y, min.z}, {max.x, max.y, min.z}, {min.x, max.y, min.z}}, 0,
              {0, 0, max.z - min.z});
}

Convex Moved(Convex solid, Vec3 offset) {
  for (Vec3& corner : solid.corners) corner += offset;
  return solid;
}

Vec3 RandomVector(Random& random, Fixed size, int dimensions, bool on_grid) {
  const Vec3 far{size, size, dimensions == 2 ? 0 : size};
  const Vec3 v = random.Inside({-far, far});
  const auto snap = [&](Fixed x) { return Round(x * 2 / size) * size / 2; };
  return on_grid ? Vec3{snap(v.x), snap(v.y), snap(v.z)} : v;
}

// On a grid, solids often touch, and their edges are often parallel.
Convex RandomSolid(Random& random, Fixed size, int dimensions, bool on_grid) {
  const auto draw = [&] { return RandomVector(random, size, dimensions, on_grid); };
  Convex solid = Hull({draw()});
  const Vec3 u = draw();
  const Vec3 v = draw();
  const Vec3 w = draw();
  const Vec3 across = Cross(Normalize(u), Normalize(v));
  // Those of a hexagon whose corners lie exactly in a plane.
  const std::array offsets = {Vec3(),    u / 4 * 2,    u / 4 * 3 + v / 4, u / 4 * 2 + v / 4 * 2,
                              v / 4 * 2, v / 4 - u / 4};
  solid.count = Length(across) < 0.1_fx ? 1 + (u != Vec3()) : 1 + random.Below(offsets.size());
  for (size_t i = 1; i < solid.count; ++i) solid.corners[i] = solid.corners[0] + offsets[i];
  if (solid.count > 2 && across.z < 0)
    std::reverse(solid.corners.begin(), solid.corners.begin() + solid.count);
  if (dimensions == 3 && random.Chance(0.5_fx)) solid.extrusion = w;
  if (random.Chance(0.4_fx)) solid.radius = on_grid ? size / 2 : random.Between(size / 50, size / 2);
  return solid;
}

// Calls fn(a, b, step, dimensions, tolerance).
template <class Fn>
void ForRandomPairs(int count, Fn fn) {
  Random random(7);
  for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    SCOPED_TRACE(i);
    const int dimensions = 2 + i % 2;
    const bool on_grid = i / 2 % 3 == 0;
    const Fixed size = std::array{0.0625_fx, 2_fx, 100_fx, 1'000'000_fx}[i / 6 % 4];
    const Convex a = RandomSolid(random, size, dimensions, on_grid);
    const Convex b = RandomSolid(random, size, dimensions, on_grid);
    const Vec3 step = b.corners[0] - a.corners[0] + RandomVector(random, size, dimensions, on_grid);
    fn(a, b, step, dimensions, 3 * kPlace + size.ToDouble() * 2e-8);
  }
}

TEST(Separate, AgreesWithTheReference) {
  ForRandomPairs(3'000, [](const Convex& a, const Convex& b, Vec3, int dimensions, double tolerance) {
    const Separation found = Separate(a, b, dimensions);
    ASSERT_NEAR(found.distance.ToDouble(), TrueDistance(a, b, dimensions), tolerance);
    ASSERT_NEAR(Real3(found.normal).Length(), 1, 1e-8);
    ASSERT_TRUE(dimensions == 3 || found.normal.z == 0);
    const Real3 to_touch = Real3(found.normal) * -found.distance.ToDouble();
    ASSERT_NEAR(TrueDistance(a, b, dimensions, to_touch), 0, tolerance);
    ASSERT_NEAR(TrueDistance(Hull({found.point}), b, dimensions), 0, tolerance);
    ASSERT_NEAR(TrueDistance(a, Hull({found.point}), dimensions, to_touch), 0, 2 * tolerance);
  });
}

TEST(Cast, StopsAtTheFirstTouch) {
  int hits = 0;
  ForRandomPairs(4'000, [&](const Convex& a, const Convex& b, Vec3 step, int dimensions, double tolerance) {
    const std::optional<Impact> impact = Cast(a, step, b, dimensions);
    const Fixed start = Separate(a, b, dimensions).distance;
    if (impact && impact->began_inside) {
      ASSERT_LT(start, 0);
      return;
    }
    ASSERT_GE(start.raw(), -1);
    const Vec3 way = Scaled(step, impact ? impact->fraction : kUnitOne);
    for (int i = 1; i <= 32; ++i)
      ASSERT_GE(Separate(Moved(a, way * i / 32), b, dimensions).distance.ToDouble(), -tolerance);
    if (!impact) return;
    ++hits;
    ASSERT_NEAR(TrueDistance(a, b, dimensions, way), 0, 4 * tolerance);
    ASSERT_LE(impact->normal.Measure(step), 0);
    ASSERT_NEAR(TrueDistance(Hull({impact->point}), b, dimensions), 0, tolerance);
    ASSERT_NEAR(TrueDistance(a, Hull({impact->point}), dimensions, way), 0, 8 * tolerance);
  });
  EXPECT_GT(hits, 1'000);
}

TEST(Cast, MeetsAFlatSolidThatARayCrosses) {
  Random random(3);
  for (int i = 0; i < 2'000; ++i) {
    const Vec3 u = RandomVector(random, 10, 3, false);
    const Vec3 v = RandomVector(random, 10, 3, false);
    const Vec3 from = RandomVector(random, 10, 3, false);
    const Convex triangle = Hull({{}, u, v});
    EXPECT_TRUE(Cast(Hull({from}), ((u + v) / 3 - from) * 2, triangle, 3));
    EXPECT_FALSE(Cast(Hull({from}), (u + v - from) * 2, triangle, 3));
  }
}

TEST(Distance, DoesNotDependOnTheOrigin) {
  ForRandomPairs(2'000, [](const Convex& a, const Convex& b, Vec3 step, int dimensions, double) {
    const Vec3 far{1'000'000.3_fx, -1'000'000'000, dimensions == 2 ? 0 : 77'777};
    const Separation here = Separate(a, b, dimensions);
    const Separation there = Separate(Moved(a, far), Moved(b, far), dimensions);
    ASSERT_TRUE(here.distance == there.distance && here.normal == there.normal &&
                here.point + far == there.point);
    const auto first = Cast(a, step, b, dimensions);
    const auto second = Cast(Moved(a, far), step, Moved(b, far), dimensions);
    ASSERT_EQ(first.has_value(), second.has_value());
    ASSERT_TRUE(!first || (first->fraction == second->fraction && first->point + far == second->point));
  });
}

TEST(Distance, IsExactOnAFaceOfAnySize) {
  const Convex floor = Block({-1'000'000, -1'000'000, -1}, {1'000'000, 1'000'000, 0});
  const Vec3 at{12.3_fx, -777.7_fx, 2};
  for (const Convex& solid :
       {Hull({at}), Hull({at + Vec3{0, 0, 0.5_fx}}, 0.5_fx), Block(at, at + Vec3{1, 1, 1}),
        Hull({at + Vec3{0, 0, 1}, at + Vec3{3, 1, 1}}, 1)}) {
    for (const Fixed drop : {0_fx, 2_fx, 2.25_fx}) {
      const Separation found = Separate(Moved(solid, {0, 0, -drop}), floor, 3);
      EXPECT_EQ(found.distance, 2 - drop);
      EXPECT_EQ(found.normal, (Unit3{0, 0, kUnitOne}));
      EXPECT_EQ(found.point.z, 0);
    }
    const std::optional<Impact> impact = Cast(solid, {5, 3, -7}, floor, 3);
    ASSERT_TRUE(impact);
    EXPECT_EQ(Scaled(Fixed(7), impact->fraction), 2);
    EXPECT_EQ(impact->normal, (Unit3{0, 0, kUnitOne}));
    EXPECT_EQ(Cast(solid, {0, 0, -2}, floor, 3).value().fraction, kUnitOne);
  }
}

TEST(Cast, SlidesAlongAFaceAndOverASeam) {
  for (const int dimensions : {2, 3}) {
    const Fixed z = dimensions - 2;
    const Convex under = Block({-5, -1, -z}, {5, 0, z});
    for (const Convex& solid : {Hull({{0, 1}}, 1), Block({0, 0, 0}, {1, 1, z}), Hull({{0, 1}, {0, 2}}, 1)}) {
      EXPECT_FALSE(Cast(solid, {20, 0, 0}, under, dimensions));
      EXPECT_FALSE(Cast(solid, {20, 0, 0}, Moved(under, {10, 0, 0}), dimensions));
      EXPECT_FALSE(Cast(solid, {1, 1, 0}, under, dimensions));
      EXPECT_FALSE(Cast(solid, {}, under, dimensions));
      const Impact pressed = Cast(solid, {1, -0.001_fx, 0}, under, dimensions).value();
      EXPECT_TRUE(pressed.fraction == 0 && !pressed.began_inside);
    }
    EXPECT_FALSE(Cast(Hull({{}}), {20, 0, 0}, under, dimensions));
  }
  const Convex slope = Hull({{0, 0}, {8, 0}, {8, 6}});
  EXPECT_FALSE(Cast(Hull({{1, 7}}, 5), {4, 3, 0}, slope, 2));
  EXPECT_FALSE(Cast(Block({3, 3, 0}, {4, 4, 0}), {-4, -3, 0}, slope, 2));
}

TEST(Cast, LetsNoRayBetweenSolidsThatTouch) {
  EXPECT_TRUE(Cast(Hull({{-1, 1}}), {5, 0, 0}, Block({0, 0, 0}, {1, 1, 0}), 2));
  EXPECT_TRUE(Cast(Hull({{0, 1}}), {0, -5, 0}, Hull({{0, 0}, {3, 1}}), 2));
  EXPECT_TRUE(Cast(Hull({{0, 0, 1}}), {0, 0, -5}, Hull({{-1, 0, 0}, {1, 0, 0}}), 3));
  Random random(5);
  for (int i = 0; i < 2'000; ++i) {
    const Fixed size = i % 2 == 0 ? 1 : 100'000;
    const Vec3 middle = Vec3{size, size, 0} + RandomVector(random, size / 8, 3, false);
    const Convex ray = Hull({Vec3{size, size, 3 * size} + RandomVector(random, size, 3, false)});
    const Vec3 step = (middle - ray.corners[0]) * 2;
    EXPECT_TRUE(Cast(ray, step, Hull({{}, {2 * size, 0, 0}, middle * 2}), 3) ||
                Cast(ray, step, Hull({{}, middle * 2, {0, 2 * size, 0}}), 3));
  }
}

TEST(Separate, PartsSolidsWithOneCore) {
  for (const int dimensions : {2, 3}) {
    for (const Convex& solid : {Hull({{1, 1}}, 1), Hull({{0, 0}, {2, 1}}, 1), Hull({{1, 1}, {1, 1}}, 1)}) {
      const Separation found = Separate(solid, solid, dimensions);
      EXPECT_EQ(found.distance, -2);
      EXPECT_NEAR(TrueDistance(solid, solid, dimensions, Real3(found.normal) * 2), 0, 2 * kPlace);
    }
  }
}

}  // namespace
}  // namespace tactus::collision
