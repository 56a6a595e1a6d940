// Bodies as people write them in files.
#include <algorithm>
#include <cmath>
#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

TEST(PhysicsScenes, TheRampMatchesItsFormulas) {
  const absl::StatusOr<Scene> scene =
      LoadScene(*BuildGame(), ReadSceneSource("examples/scenes/ramp.yaml").value());
  ASSERT_TRUE(scene.ok()) << scene.status();
  World world = *World::Create(*scene);
  const WorldView view(world.state());
  const Entity crate(Domain::kGame, 2, 0);
  const Entity ball(Domain::kGame, 4, 0);
  double rebound = 0;
  for (int tick = 1; tick <= 180; ++tick) {
    ASSERT_TRUE(world.Step().ok());
    if (tick > 100) rebound = std::max(rebound, view.Position(ball).y.ToDouble() - 0.5);
  }
  const double acceleration = 10 * (0.5 - 0.2 * std::sqrt(0.75));
  EXPECT_NEAR(Length(view.Find<Velocity>(crate)->value).ToDouble(), 3 * acceleration,
              0.005 * 3 * acceleration);
  EXPECT_NEAR(rebound, 6.4, 0.02 * 6.4);
}

TEST(PhysicsScenes, ABadBodyIsRefusedAtItsPrototypeOrItsSpawn) {
  const std::string ball = R"(dimensions: 2
prototypes:
  - {type: entity, id: Ball, components: [{type: RigidBody}, {type: Collider, radius: 1}]}
)";
  const auto refusal = [](const std::string& text) {
    return std::string(LoadScene(*BuildGame(), {.scene = {"s.yaml", text}}).status().message());
  };
  EXPECT_THAT(
      refusal(ball + "  - {type: entity, id: Air, parent: Ball, components: [{type: Collider, density: 0}]}"),
      testing::ContainsRegex("s.yaml:4:.*'Air': RigidBody: a dynamic body has no mass"));
  EXPECT_THAT(refusal(ball + "spawn: [{prototype: Ball, components: [{type: Collider, shape: box}]}]"),
              testing::ContainsRegex("s.yaml:4:.*Collider: size: "));
}

}  // namespace
}  // namespace tactus
