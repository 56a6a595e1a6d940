#include "tests/bench/physics/stability.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace tactus::bench {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Point Minus(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
double Dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }

// Every shape is the points within `radius` of a convex core: a point, a segment or a polygon.
struct RoundedHull {
  std::vector<Point> core;
  double radius = 0;

  Point Edge(size_t i) const { return Minus(core[(i + 1) % core.size()], core[i]); }

  // The farthest that the core reaches along `axis`.
  double Reach(Point axis) const {
    double reach = -kInfinity;
    for (const Point& point : core) reach = std::max(reach, Dot(point, axis));
    return reach;
  }
};

std::vector<Point> LocalCore(const SceneBody& body) {
  const double x = body.half_width;
  const double y = body.half_height;
  if (body.shape == ShapeKind::kBox) return {{-x, -y}, {x, -y}, {x, y}, {-x, y}};
  if (body.shape == ShapeKind::kCapsule) return {{-x, 0}, {x, 0}};
  if (body.shape == ShapeKind::kCircle) return {Point{}};
  return body.vertices;
}

RoundedHull HullAt(const SceneBody& body, const Pose& pose) {
  RoundedHull hull{LocalCore(body), body.radius};
  const double cos = std::cos(pose.angle);
  const double sin = std::sin(pose.angle);
  for (Point& p : hull.core)
    p = {pose.position.x + cos * p.x - sin * p.y, pose.position.y + sin * p.x + cos * p.y};
  return hull;
}

// The gap between the cores along a unit `axis`, which is negative if they overlap along it.
double GapAlong(const RoundedHull& a, const RoundedHull& b, Point axis) {
  return -b.Reach({-axis.x, -axis.y}) - a.Reach(axis);
}

// The signed distance between convex shapes is their greatest gap along any axis, and that axis is normal to
// an edge or joins two vertices.
double SignedDistance(const RoundedHull& a, const RoundedHull& b) {
  double gap = GapAlong(a, b, {1, 0});
  const auto try_axis = [&](Point axis) {
    const double length = std::hypot(axis.x, axis.y);
    if (length > 0) gap = std::max(gap, GapAlong(a, b, {axis.x / length, axis.y / length}));
  };
  for (size_t i = 0; i < a.core.size(); ++i) try_axis({a.Edge(i).y, -a.Edge(i).x});
  for (size_t i = 0; i < b.core.size(); ++i) try_axis({-b.Edge(i).y, b.Edge(i).x});
  for (const Point& from : a.core) {
    for (const Point& to : b.core) try_axis(Minus(to, from));
  }
  return gap - a.radius - b.radius;
}

double BoundingRadius(const SceneBody& body) {
  double farthest = 0;
  for (const Point& point : LocalCore(body)) farthest = std::max(farthest, std::hypot(point.x, point.y));
  return farthest + body.radius;
}

}  // namespace

double TopSinking(const BenchScene& scene, const std::vector<Pose>& poses) {
  return scene.bodies.back().pose.position.y - poses.back().position.y;
}

double GreatestDrift(const BenchScene& scene, const std::vector<Pose>& poses) {
  double drift = 0;
  for (size_t i = 0; i < poses.size(); ++i)
    drift = std::max(drift, std::abs(poses[i].position.x - scene.bodies[i].pose.position.x));
  return drift;
}

double DeepestOverlap(const BenchScene& scene, const std::vector<Pose>& poses) {
  std::vector<RoundedHull> hulls;
  std::vector<double> bounds;
  double deepest = 0;
  for (size_t i = 0; i < poses.size(); ++i) {
    hulls.push_back(HullAt(scene.bodies[i], poses[i]));
    bounds.push_back(BoundingRadius(scene.bodies[i]));
    for (size_t j = 0; j < i; ++j) {
      const Point apart = Minus(poses[i].position, poses[j].position);
      const double reach = bounds[i] + bounds[j];
      if (Dot(apart, apart) < reach * reach && (scene.bodies[i].dynamic || scene.bodies[j].dynamic))
        deepest = std::max(deepest, -SignedDistance(hulls[i], hulls[j]));
    }
  }
  return deepest;
}

int CountEscaped(const BenchScene& scene, const std::vector<Pose>& poses) {
  double side = 0;
  for (const SceneBody& body : scene.bodies) {
    if (!body.dynamic) side = std::max(side, std::abs(body.pose.position.x) + body.half_width);
  }
  int escaped = 0;
  for (size_t i = 0; i < poses.size(); ++i) {
    const bool inside = poses[i].position.y >= 0 && std::abs(poses[i].position.x) <= side;
    if (scene.bodies[i].dynamic && !inside) ++escaped;
  }
  return escaped;
}

double MeanSquaredMove(const BenchScene& scene, const std::vector<Pose>& before,
                       const std::vector<Pose>& after) {
  double sum = 0;
  for (size_t i = 0; i < after.size(); ++i) {
    const Point move = Minus(after[i].position, before[i].position);
    sum += Dot(move, move);
  }
  return sum / static_cast<double>(std::ranges::count(scene.bodies, true, &SceneBody::dynamic));
}

}  // namespace tactus::bench
