// Box2D 2.4 as a peer of physics_bench. run_box2d24.sh builds it, since Bazel's toolchain does not see the
// system's libraries. It has its default settings, which include continuous collision with static bodies. It
// cannot save.
#include <box2d/box2d.h>

#include <memory>
#include <vector>

#include "tests/bench/physics/peer.h"

namespace tactus::bench {
namespace {

// As its manual recommends.
constexpr int kVelocityIterations = 8;
constexpr int kPositionIterations = 3;

b2Vec2 ToVec(Point point) { return {static_cast<float>(point.x), static_cast<float>(point.y)}; }

void AddFixtures(const BenchScene& scene, const SceneBody& from, b2Body& body) {
  const auto add = [&](const b2Shape& shape, double density) {
    b2FixtureDef fixture;
    fixture.shape = &shape;
    fixture.density = density;
    fixture.friction = scene.friction;
    body.CreateFixture(&fixture);
  };
  b2PolygonShape polygon;
  b2CircleShape circle;
  circle.m_radius = from.radius;
  switch (from.shape) {
    case ShapeKind::kBox:
      polygon.SetAsBox(from.half_width, from.half_height);
      add(polygon, scene.density);
      break;
    case ShapeKind::kCircle:
      add(circle, scene.density);
      break;
    case ShapeKind::kCapsule:
      // It has no capsule. A box and two circles have the same outline, but cost three fixtures. Half of each
      // circle is inside the box, so half the density gives the capsule's mass.
      polygon.SetAsBox(from.half_width, from.radius);
      add(polygon, scene.density);
      for (const double x : {-from.half_width, from.half_width}) {
        circle.m_p = ToVec({x, 0});
        add(circle, scene.density / 2);
      }
      break;
    case ShapeKind::kPolygon:
      std::vector<b2Vec2> vertices;
      for (const Point& vertex : from.vertices) vertices.push_back(ToVec(vertex));
      polygon.Set(vertices.data(), static_cast<int>(vertices.size()));
      add(polygon, scene.density);
      break;
  }
}

class Box2d24Engine final : public Engine {
 public:
  void Build(const BenchScene& scene) override {
    world_.SetGravity(ToVec({0, scene.gravity}));
    world_.SetAllowSleeping(false);
    for (const SceneBody& from : scene.bodies) {
      b2BodyDef body;
      body.type = from.dynamic ? b2_dynamicBody : b2_staticBody;
      body.position = ToVec(from.pose.position);
      body.angle = from.pose.angle;
      bodies_.push_back(world_.CreateBody(&body));
      AddFixtures(scene, from, *bodies_.back());
    }
  }

  void Step() override { world_.Step(1.0F / kStepsPerSecond, kVelocityIterations, kPositionIterations); }

  std::vector<Pose> Poses() override {
    std::vector<Pose> poses;
    for (const b2Body* body : bodies_)
      poses.push_back({{body->GetPosition().x, body->GetPosition().y}, body->GetAngle()});
    return poses;
  }

 private:
  b2World world_{b2Vec2(0, 0)};
  std::vector<b2Body*> bodies_;
};

}  // namespace
}  // namespace tactus::bench

int main() { tactus::bench::ServePeer(std::make_unique<tactus::bench::Box2d24Engine>()); }
