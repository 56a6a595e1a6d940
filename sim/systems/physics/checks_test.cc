#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

using ::testing::HasSubstr;

struct BadBody {
  Collider collider;
  std::string cause;
};

std::vector<BadBody> BadBodies() {
  Collider weightless = BoxOf(1, 1);
  weightless.density = 0;
  Collider sensor = BallOf(1);
  sensor.sensor = true;
  return {{PolygonOf({{0, 0}, {2, 0}, {1, 0.5_fx}, {1, 2}}), "concave at [1, 0.5]"},
          {PolygonOf({{0, 0}, {1, 1}, {2, 2}}), "degenerate"},
          {PolygonOf({{0, 3}, {2, -3}, {-3, 1}, {3, 1}, {-2, -3}}), "edges cross"},
          {PolygonOf({{0, 0}, {1, 1}}), "at least 3"},
          {BallOf(0), "radius: a circle needs"},
          {BoxOf(1, 0), "size: "},
          {BoxOf(2'000'000, 1), "out of range"},
          {BoxOf(3'000, 1), "reaches at most 1000"},
          {{.shape = ColliderShape::kSegment, .size = {1, 0}}, "no mass"},
          {weightless, "no mass"},
          {sensor, "no mass"}};
}

TEST(BodyChecks, ABadShapeIsRefusedInPrototypesSpawnsAndUpdates) {
  const EntityPrototype good{.id = "Good",
                             .components = {ToValue(BallOf(1)), ToValue(RigidBody()), ToValue(Position())}};
  World world = MakeWorld({.dimensions = 2}, {good});
  const Entity entity = WorldEditor<>(world).Spawn(EntityProtoId("Good"));
  for (const auto& [collider, cause] : BadBodies()) {
    const EntityPrototype bad{.id = "Bad", .components = {ToValue(collider), ToValue(RigidBody())}};
    EXPECT_THAT(Content::Create(*BuildGame(), {.dimensions = 2}, {bad}).status().message(), HasSubstr(cause));
    const Frame frame{.commands = {{.action = SpawnCommand{.prototype = EntityProtoId("Good"),
                                                           .overrides = {ToPatch(collider)}}},
                                   {.action = UpdateCommand{.entity = entity, .set = {ToPatch(collider)}}}}};
    ASSERT_TRUE(world.Step(frame).ok());
    for (const CommandResult& result : world.report().commands)
      EXPECT_THAT(result.status.message(), HasSubstr(cause));
  }
  EXPECT_EQ(world.state().entity_count(), 1u);
  ASSERT_TRUE(
      world.Step({.commands = {{.action = UpdateCommand{.entity = entity, .remove = {&TypeOf<Collider>()}}}}})
          .ok());
  EXPECT_THAT(world.report().commands[0].status.message(), HasSubstr("no mass without a Collider"));
}

TEST(BodyChecks, APolygonMayBeTypedEitherWayRoundAndClosed) {
  Lab lab;
  for (const std::vector<Vec2>& points :
       std::vector<std::vector<Vec2>>{{{0, 0}, {2, 0}, {2, 1}, {0, 1}},
                                      {{0, 1}, {2, 1}, {2, 0}, {0, 0}},
                                      {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {0, 1}, {0, 0}}})
    EXPECT_EQ(lab.physics().MassOf(lab.Drop(PolygonOf(points), 0, 0)), 2);
}

TEST(BodyChecks, ABadShapeFromASystemStopsTheWorldWithItsCause) {
  Lab lab;
  lab.Drop(BadBodies()[0].collider, 0, 0);
  EXPECT_THAT(lab.world.Step().message(), HasSubstr("entity (1): Collider: points: the polygon is concave"));
}

TEST(BodyChecks, BadJointsAndBodiesInThreeDimensionsAreRefused) {
  const auto refusal = [](int dimensions, std::vector<RecordValue> components) {
    return Content::Create(*BuildGame(), {.dimensions = dimensions},
                           {{.id = "Bad", .components = std::move(components)}})
        .status()
        .message();
  };
  const auto with_joint = [&](const Joint& joint) {
    return refusal(2, {ToValue(BallOf(1)), ToValue(RigidBody()), ToValue(joint)});
  };
  EXPECT_THAT(refusal(3, {ToValue(BallOf(1)), ToValue(RigidBody())}), HasSubstr("2 dimensions"));
  EXPECT_EQ(refusal(3, {ToValue(BallOf(1)), ToValue(RigidBody{.motion = Motion::kKinematic})}), "");
  EXPECT_THAT(refusal(2, {ToValue(Joint())}), HasSubstr("needs a RigidBody"));
  EXPECT_THAT(with_joint({.min = 5, .max = 4}), HasSubstr("min is above max"));
  EXPECT_THAT(with_joint({.max = 200}), HasSubstr("179 degrees"));
  EXPECT_THAT(with_joint({.kind = JointKind::kWeld, .motor_force = 1}), HasSubstr("no motor"));
}

// Nothing here has a right answer. It must end, and under the sanitizers do nothing undefined.
TEST(BodyChecks, AbsurdValuesFromASystemLeaveSpeedsInRange) {
  Random random(7);
  const auto absurd = [&] {
    return Fixed::FromRaw(static_cast<int64_t>(random.NextU64()) >> random.Below(56));
  };
  const auto absurd2 = [&] {
    const Fixed x = absurd();
    return Vec2{x, absurd()};
  };
  for (int round = 0; round < 60; ++round) {
    Lab lab;
    lab.Floor();
    const std::vector<Entity> boxes = lab.Pyramid(3);
    lab.edit().Edit<RigidBody>(boxes[0]) = {.motion = static_cast<Motion>(round % 2),
                                            .spin = absurd(),
                                            .force = absurd2(),
                                            .torque = absurd(),
                                            .gravity_scale = absurd(),
                                            .linear_damping = absurd()};
    lab.edit().Edit<Velocity>(boxes[1]).value = ToVec3(absurd2());
    lab.edit().Edit<Position>(boxes[2]).value = ToVec3(absurd2());
    lab.edit().EditSingleton<Physics>() = {.gravity = ToVec3(absurd2()), .hit_speed = absurd()};
    lab.physics().ApplyImpulse(boxes[3], absurd2(), absurd2());
    lab.edit().Add(boxes[4], Joint{.kind = static_cast<JointKind>(round % 5),
                                   .to = boxes[round % 6],
                                   .anchor = absurd2(),
                                   .min = absurd(),
                                   .max = absurd(),
                                   .motor_speed = absurd(),
                                   .motor_force = absurd(),
                                   .spring_hertz = absurd(),
                                   .spring_damping = absurd()});
    lab.Run(10);
    for (size_t i = 1; i < boxes.size(); ++i) ASSERT_LT(lab.Speed(boxes[i]), 1001) << round;
  }
}

}  // namespace
}  // namespace tactus::builtin
