// A world of bodies, for the tests of physics.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "sim/systems/movement.h"
#include "sim/systems/physics.h"
#include "sim/systems/sensors.h"
#include "sim/systems/test_world.h"

namespace tactus::builtin {

inline Fixed Fx(double value) { return Fixed::FromRaw(std::llround(value * Fixed::kRawOne)); }

inline Collider BoxOf(double width, double height) {
  return {.shape = ColliderShape::kBox, .size = {Fx(width), Fx(height)}};
}
inline Collider BallOf(double radius) { return {.radius = Fx(radius)}; }
inline Collider CapsuleOf(double length, double radius) {
  return {.shape = ColliderShape::kCapsule, .radius = Fx(radius), .size = {Fx(length), 0}};
}
inline Collider PolygonOf(const std::vector<Vec2>& points) {
  Collider collider{.shape = ColliderShape::kPolygon};
  for (const Vec2 point : points) EXPECT_TRUE(collider.points.Append(point));
  return collider;
}
inline Collider WithSurface(Collider collider, double friction, double restitution = 0) {
  collider.friction = Fx(friction);
  collider.restitution = Fx(restitution);
  return collider;
}

class Lab {
 public:
  explicit Lab(double gravity = -10, const WorldOptions& options = {}, int32_t tick_rate = 60)
      : world(MakeWorld({.tick_rate = tick_rate, .dimensions = 2}, {}, options)) {
    edit().EditSingleton<Physics>().gravity.y = Fx(gravity);
  }

  WorldEditor<> edit() { return WorldEditor<>(world); }
  PhysicsSystem& physics() { return edit().System<PhysicsSystem>(); }

  Entity Fix(const Collider& collider, double x, double y, double degrees = 0) {
    return edit().Spawn(Position{origin + Vec3{Fx(x), Fx(y)}}, Facing{Angle::Degrees(Fx(degrees))}, collider);
  }
  // Its top is at y = 0.
  Entity Floor(double friction = 0.6) { return Fix(WithSurface(BoxOf(400, 2), friction), 0, -1); }
  Entity Drop(const Collider& collider, double x, double y, double vx = 0, double vy = 0,
              const RigidBody& body = {}) {
    return edit().Spawn(Position{origin + Vec3{Fx(x), Fx(y)}}, Facing(), Velocity{{Fx(vx), Fx(vy)}}, collider,
                        body);
  }
  // The last is the top.
  std::vector<Entity> Pyramid(int rows) {
    std::vector<Entity> boxes;
    for (int row = 0; row < rows; ++row) {
      for (int i = 0; i < rows - row; ++i)
        boxes.push_back(Drop(BoxOf(1, 1), i - (rows - row - 1) / 2.0, row + 0.5));
    }
    return boxes;
  }

  void Run(int ticks) { RunTicks(world, ticks); }

  double X(Entity entity) { return (edit().Position(entity) - origin).x.ToDouble(); }
  double Y(Entity entity) { return (edit().Position(entity) - origin).y.ToDouble(); }
  double Vx(Entity entity) { return edit().Get<Velocity>(entity).value.x.ToDouble(); }
  double Vy(Entity entity) { return edit().Get<Velocity>(entity).value.y.ToDouble(); }
  double Speed(Entity entity) { return std::hypot(Vx(entity), Vy(entity)); }
  // From -180 to 180.
  double Degrees(Entity entity) {
    return ShortestTurn(Angle(), edit().Get<Facing>(entity).value) * 360.0 / Angle::kUnitsPerTurn;
  }
  double Spin(Entity entity) { return edit().Get<RigidBody>(entity).spin.ToDouble(); }
  bool IsAsleep(Entity entity) { return edit().Has<Asleep>(entity); }

  World world;
  // All coordinates are measured from here.
  Vec3 origin;
};

#define EXPECT_WITHIN_PERCENT(actual, expected, percent) \
  EXPECT_NEAR(actual, expected, std::abs((expected) * (percent) / 100.0))

}  // namespace tactus::builtin
