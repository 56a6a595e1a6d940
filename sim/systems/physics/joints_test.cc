#include <algorithm>
#include <cmath>

#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

TEST(Joints, AHingeStopsAtItsLimits) {
  for (const double gravity : {-10.0, 10.0}) {
    Lab lab(gravity);
    const Entity door = lab.Drop(BoxOf(2, 0.2), 1, 0);
    lab.edit().Add(door, Joint{.anchor = Vec2{-1, 0}, .min = -30, .max = 45});
    lab.Run(240);
    EXPECT_NEAR(lab.Degrees(door), gravity < 0 ? -30 : 45, 0.1);
    EXPECT_NEAR(std::hypot(lab.X(door), lab.Y(door)), 1, 0.001);
    EXPECT_TRUE(lab.IsAsleep(door));
  }
}

TEST(Joints, AMotorReachesItsSpeedWithinItsForce) {
  Lab lab(0);
  const Entity wheel = lab.Drop(BoxOf(2, 2), 0, 0);  // Its inertia is 8/3.
  lab.edit().Add(wheel, Joint{.motor_speed = 90, .motor_force = 2});
  const Entity slider = lab.Drop(BoxOf(2, 2), 10, 0);
  lab.edit().Add(slider, Joint{.kind = JointKind::kPrismatic,
                               .axis = Angle::Degrees(90),
                               .max = 3,
                               .motor_speed = 1,
                               .motor_force = 2});
  lab.Run(60);
  EXPECT_WITHIN_PERCENT(lab.Spin(wheel), 0.75 * 57.2958, 0.5);
  EXPECT_WITHIN_PERCENT(lab.Vy(slider), 0.5, 0.5);
  lab.Run(300);
  EXPECT_NEAR(lab.Spin(wheel), 90, 0.01);
  EXPECT_NEAR(lab.Y(slider), 3, 0.001);
  EXPECT_NEAR(lab.X(slider), 10, 0.001);
}

TEST(Joints, ARopeIsSlackUntilItsLength) {
  Lab lab;
  const Entity bob = lab.Drop(BallOf(0.2), 0, -1);
  lab.edit().Add(bob, Joint{.kind = JointKind::kDistance, .max = 4});
  lab.Run(30);
  EXPECT_WITHIN_PERCENT(lab.Vy(bob), -5, 0.1);
  lab.Run(120);
  EXPECT_NEAR(lab.Y(bob), -4, 0.002);
}

TEST(Joints, AWeldedBeamHoldsAndASprungOneBends) {
  Lab lab;
  Entity last;
  for (int i = 0; i < 4; ++i) {
    const Entity link = lab.Drop(BoxOf(1, 0.3), i + 0.5, 0);
    lab.edit().Add(link, Joint{.kind = JointKind::kWeld,
                               .to = i == 0 ? std::nullopt : std::optional(last),
                               .anchor = Vec2{-0.5_fx, 0}});
    last = link;
  }
  const Entity sprung = lab.Drop(BoxOf(2, 0.01), 11, 0);
  lab.edit().Add(sprung, Joint{.kind = JointKind::kWeld, .anchor = Vec2{-1, 0}, .spring_hertz = 2});
  lab.Run(600);
  EXPECT_NEAR(lab.Y(last), 0, 0.1);
  // The torque m g over the inertia 4 m / 3 and the square of the angular frequency.
  EXPECT_WITHIN_PERCENT(lab.Degrees(sprung), -7.5 / 157.91 * 57.2958, 2);
}

TEST(Joints, AChainSwingsWithoutStretching) {
  Lab lab;
  std::vector<Entity> links;
  for (int i = 0; i < 30; ++i) {
    links.push_back(lab.Drop(CapsuleOf(0.5, 0.05), i * 0.5 + 0.25, 0));
    lab.edit().Add(links[i], Joint{.to = i == 0 ? std::nullopt : std::optional(links[i - 1]),
                                   .anchor = Vec2{-0.25_fx, 0}});
  }
  for (int tick = 0; tick < 600; ++tick) {
    lab.Run(1);
    ASSERT_LT(std::hypot(lab.X(links.back()), lab.Y(links.back())), 14.75 * 1.02) << tick;
    ASSERT_LT(lab.Speed(links.back()), 60) << tick;
  }
}

TEST(Joints, ACarFromAFamilyDrivesOnItsWheels) {
  Lab lab;
  lab.Floor(1);
  const Entity chassis = lab.Drop(BoxOf(3, 0.5), 0, 1);
  std::vector<Entity> wheels;
  for (const int side : {-1, 1}) {
    wheels.push_back(lab.edit().Spawn(
        Attached{{side, -0.6_fx}}, BallOf(0.4), RigidBody(),
        Joint{.kind = JointKind::kWheel, .motor_speed = -360, .motor_force = 3, .spring_hertz = 5}));
    lab.edit().SetParent(wheels.back(), chassis);
  }
  lab.Run(300);
  EXPECT_WITHIN_PERCENT(lab.Vx(chassis), 2 * 3.14159 * 0.4, 0.5);
  EXPECT_NEAR(lab.X(wheels[1]) - lab.X(chassis), 1, 0.01);
  EXPECT_NEAR(lab.Y(chassis), 0.98, 0.02);
}

TEST(Joints, JoinedBodiesCollideOnlyIfAsked) {
  for (const bool collide : {false, true}) {
    Lab lab(0);
    const Entity a = lab.Drop(BallOf(0.5), 0, 0, 2);
    const Entity b = lab.Drop(BallOf(0.5), 2, 0);
    lab.edit().Spawn(Joint{.kind = JointKind::kDistance, .collide = collide, .body = a, .to = b, .max = 50});
    lab.Run(120);
    EXPECT_EQ(lab.X(a) < lab.X(b), collide);
  }
}

TEST(Joints, ASleepingBodyFollowsItsJointAndFallsWithoutIt) {
  Lab lab;
  const Entity hook = lab.edit().Spawn(Position{{0, 5}});
  const Entity bob = lab.Drop(BallOf(0.2), 0, 3, 0, 0, {.linear_damping = 3});
  const Entity rod = lab.edit().Spawn(Joint{.kind = JointKind::kDistance, .body = bob, .to = hook});
  const auto after_rest = [&](auto change) {
    lab.Run(200);
    EXPECT_TRUE(lab.IsAsleep(bob));
    change();
    lab.Run(60);
    return lab.Y(bob);
  };
  EXPECT_NEAR(after_rest([&] { lab.edit().Edit<Position>(hook).value.y = 6; }), 4, 0.01);
  EXPECT_NEAR(after_rest([&] { lab.edit().Edit<Joint>(rod).length = 1; }), 5, 0.01);
  EXPECT_LT(after_rest([&] { lab.edit().Despawn(rod); }), 3);
}

}  // namespace
}  // namespace tactus::builtin
