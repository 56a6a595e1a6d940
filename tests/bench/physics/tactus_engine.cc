#include "tests/bench/physics/tactus_engine.h"

#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "sim/base/check.h"
#include "sim/ecs/world_editor.h"
#include "sim/systems/builtins.h"
#include "sim/systems/movement.h"
#include "sim/systems/physics.h"

namespace tactus::bench {
namespace {

constexpr double kRadiansPerAngleUnit = 2 * std::numbers::pi / Angle::kUnitsPerTurn;

Fixed ToFixed(double value) { return Fixed::FromRaw(std::llround(value * Fixed::kRawOne)); }

builtin::Collider ColliderOf(const BenchScene& scene, const SceneBody& body) {
  using builtin::ColliderShape;
  constexpr std::array kShapes = {ColliderShape::kBox, ColliderShape::kCircle, ColliderShape::kCapsule,
                                  ColliderShape::kPolygon};
  builtin::Collider collider{.shape = kShapes[static_cast<size_t>(body.shape)],
                             .radius = ToFixed(body.radius),
                             .size = {ToFixed(2 * body.half_width), ToFixed(2 * body.half_height)},
                             .density = ToFixed(scene.density),
                             .friction = ToFixed(scene.friction)};
  for (const Point vertex : body.vertices)
    TACTUS_CHECK(collider.points.Append({ToFixed(vertex.x), ToFixed(vertex.y)}), "too many vertices");
  return collider;
}

class TactusEngine final : public Engine {
 public:
  explicit TactusEngine(const WorldOptions& options)
      : world_(*World::Create(
            {*Content::Create(*BuildGame(), {.tick_rate = kStepsPerSecond, .dimensions = 2})}, options)) {}

  void Build(const BenchScene& scene) override {
    const WorldEditor<> editor(world_);
    editor.EditSingleton<builtin::Physics>().gravity.y = ToFixed(scene.gravity);
    for (const SceneBody& body : scene.bodies) {
      const Position position{{ToFixed(body.pose.position.x), ToFixed(body.pose.position.y)}};
      const Facing facing{
          Angle::FromRaw(static_cast<uint32_t>(std::llround(body.pose.angle / kRadiansPerAngleUnit)))};
      entities_.push_back(editor.Spawn(position, facing, ColliderOf(scene, body)));
      if (body.dynamic) editor.Add(entities_.back(), builtin::RigidBody{.can_sleep = false});
    }
  }

  void Step() override {
    const Status status = world_.Step();
    TACTUS_CHECK(status.ok(), status.message());
  }

  std::vector<Pose> Poses() override {
    const WorldView view(world_.state());
    std::vector<Pose> poses;
    for (const Entity entity : entities_) {
      const Vec3 position = view.Position(entity);
      poses.push_back({{position.x.ToDouble(), position.y.ToDouble()},
                       ShortestTurn(Angle(), view.Find<Facing>(entity)->value) * kRadiansPerAngleUnit});
    }
    return poses;
  }

  size_t Save(int slot) override {
    world_.Save(states_[slot]);
    return states_[slot].memory_bytes();
  }
  void Restore(int slot) override { world_.Restore(states_[slot]); }

 private:
  World world_;
  std::vector<Entity> entities_;
  std::array<WorldState, kRollbackTicks + 1> states_;
};

}  // namespace

std::unique_ptr<Engine> MakeTactusEngine(const WorldOptions& options) {
  return std::make_unique<TactusEngine>(options);
}

}  // namespace tactus::bench
