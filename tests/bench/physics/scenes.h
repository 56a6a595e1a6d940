// The physics benchmark's scenes, as plain data for any engine. Units are meters, seconds and radians, and y
// is up.
#pragma once

#include <string>
#include <vector>

namespace tactus::bench {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

// Where a body's origin is, which for a polygon need not be its center of mass. Angles run counterclockwise.
struct Pose {
  Point position;
  double angle = 0;

  bool operator==(const Pose&) const = default;
};

// Peers receive these as numbers.
enum class ShapeKind { kBox = 0, kCircle = 1, kCapsule = 2, kPolygon = 3 };

// A body of one shape, at rest, with no restitution or damping.
struct SceneBody {
  bool dynamic = true;
  ShapeKind shape = ShapeKind::kBox;
  Pose pose;
  // Of a box. A capsule's two centers are at x = -half_width and x = half_width.
  double half_width = 0;
  double half_height = 0;
  // Of a circle or a capsule.
  double radius = 0;
  // Of a polygon: convex, counterclockwise, and at most 8.
  std::vector<Point> vertices;
};

// A pyramid's last body is its top box. A bin's static bodies are its floor and two walls.
enum class SceneKind { kPyramid, kBin };

struct BenchScene {
  std::string name;
  SceneKind kind = SceneKind::kPyramid;
  // Along y.
  double gravity = -10;
  // Of every body.
  double density = 1;
  double friction = 0.6;
  std::vector<SceneBody> bodies;
};

// Returns pyramid210, pyramid5050, bin200, bin2000 and mixed1000, each named for its count of dynamic bodies.
// The top of the floor is at y = 0, no bodies overlap, and every call gives the same scenes.
std::vector<BenchScene> BenchScenes();

}  // namespace tactus::bench
