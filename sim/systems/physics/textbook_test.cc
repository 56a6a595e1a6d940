// Cases with a formula.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

constexpr double kPi = std::numbers::pi;

TEST(Textbook, MassFollowsFromAreaAndDensity) {
  Lab lab;
  Collider dense = BallOf(2);
  dense.density = 3;
  Collider rounded = BoxOf(2, 1);
  rounded.radius = 0.5_fx;
  EXPECT_WITHIN_PERCENT(lab.physics().MassOf(lab.Drop(dense, 0, 0)).ToDouble(), 12 * kPi, 0.01);
  EXPECT_WITHIN_PERCENT(lab.physics().MassOf(lab.Drop(CapsuleOf(3, 0.5), 0, 0)).ToDouble(), 3 + kPi / 4,
                        0.01);
  EXPECT_WITHIN_PERCENT(lab.physics().MassOf(lab.Drop(rounded, 0, 0)).ToDouble(), 5 + kPi / 4, 0.01);
  const Entity wedge = lab.Drop(PolygonOf({{0, 0}, {0, 3}, {6, 0}}), 10, 0);
  EXPECT_EQ(lab.physics().MassOf(wedge), 9);
  EXPECT_EQ(lab.physics().CenterOfMass(wedge), (Vec2{12, 1}));
}

TEST(Textbook, AnImpulseOffCentreTurnsEachShapeByItsInertia) {
  const double cap = kPi / 4;  // The mass of the capsule's two ends.
  const struct {
    Collider collider;
    double inertia;
  } cases[] = {{BallOf(1), kPi / 2},
               {BoxOf(4, 1), 4 * 17.0 / 12},
               {CapsuleOf(2, 0.5), 2 * 5.0 / 12 + cap * (0.125 + 1 + 2 * 4 * 0.5 / (3 * kPi))}};
  for (const auto& [collider, inertia] : cases) {
    Lab lab(0);
    const Entity body = lab.Drop(collider, 0, 0);
    lab.physics().ApplyImpulse(body, {0, 1}, Vec2{0.5_fx, 0});
    lab.Run(60);
    EXPECT_WITHIN_PERCENT(lab.Degrees(body), 0.5 / inertia * 180 / kPi, 0.1);
    EXPECT_WITHIN_PERCENT(lab.Y(body), 1 / lab.physics().MassOf(body).ToDouble(), 0.1);
  }
}

TEST(Textbook, ACompoundTurnsAboutItsCentreOfMass) {
  Lab lab(0);
  const Entity hammer = lab.Drop(BallOf(0.5), 0, 0, 0, 0, {.spin = 180});
  lab.edit().AddBuffer<ColliderPart>(hammer);
  lab.edit().EditItems<ColliderPart>(hammer).Append({.radius = 0.5_fx, .offset = {4, 0}, .density = 3});
  lab.Run(60);
  EXPECT_NEAR(lab.X(hammer), 6, 0.001);
  EXPECT_NEAR(lab.Y(hammer), 0, 0.001);
}

TEST(Textbook, AProjectileFollowsItsParabolaAtAnyTickRate) {
  for (const int rate : {10, 30, 60, 144}) {
    Lab lab(-10, {}, rate);
    const Entity ball = lab.Drop(BallOf(0.1), 0, 0, 10, 20);
    lab.Run(2 * rate);
    EXPECT_WITHIN_PERCENT(lab.Y(ball), 20, 0.3);
    lab.Run(2 * rate);
    EXPECT_WITHIN_PERCENT(lab.X(ball), 40, 0.05);
    EXPECT_NEAR(lab.Y(ball), 0, 0.1);
  }
}

TEST(Textbook, AForceCanHoldABodyUpAndDampingSlowsIt) {
  Lab lab;
  const Entity box =
      lab.Drop(BoxOf(2, 1), 0, 0, 10, 0, {.spin = 100, .linear_damping = 0.5_fx, .angular_damping = 1});
  for (int tick = 0; tick < 120; ++tick) {
    lab.physics().ApplyForce(box, {0, 20});
    lab.Run(1);
  }
  EXPECT_NEAR(lab.Y(box), 0, 0.001);
  EXPECT_WITHIN_PERCENT(lab.Vx(box), 10 / std::exp(1), 0.5);
  EXPECT_WITHIN_PERCENT(lab.Spin(box), 100 / std::exp(2), 0.5);
}

TEST(Textbook, ACrateSlidesOrHoldsByItsFriction) {
  for (const double friction : {0.0, 0.2, 0.5, 0.6}) {
    Lab lab;
    lab.Fix(WithSurface(BoxOf(100, 1), friction), 0, 0, -30);
    const Entity crate = lab.Drop(WithSurface(BoxOf(1, 1), friction), 0.5, 0.866);
    lab.edit().Edit<Facing>(crate).value = Angle::Degrees(-30);
    lab.Run(120);
    const double acceleration = std::max(10 * (0.5 - friction * std::cos(kPi / 6)), 0.0);
    EXPECT_NEAR(lab.Speed(crate), 2 * acceleration, 0.01 * acceleration) << friction;
    EXPECT_NEAR(std::hypot(lab.X(crate) - 0.5, lab.Y(crate) - 0.866), 2 * acceleration,
                0.02 * acceleration + 0.002)
        << friction;
  }
}

TEST(Textbook, ADiscRollsDownAtTwoThirdsOfTheSlide) {
  Lab lab;
  lab.Fix(BoxOf(100, 1), 0, 0, -30);
  const Entity disc = lab.Drop(BallOf(0.5), 0.5, 0.866);
  lab.Run(120);
  EXPECT_WITHIN_PERCENT(lab.Speed(disc), 2 * 5 * 2.0 / 3, 0.5);
  EXPECT_WITHIN_PERCENT(-lab.Spin(disc) * kPi / 180 * 0.5, lab.Speed(disc), 0.5);
}

TEST(Textbook, ASlidingDiscEndsRollingAtTwoThirdsOfItsSpeed) {
  Lab lab;
  lab.Floor();
  const Entity disc = lab.Drop(BallOf(0.5), 0, 0.5, 9);
  lab.Run(120);
  EXPECT_WITHIN_PERCENT(lab.Vx(disc), 6, 0.5);
}

TEST(Textbook, ABounceReachesTheSquareOfTheRestitutionFromAnyHeight) {
  for (const Collider& shape : {BallOf(0.5), BoxOf(1, 1)}) {
    for (int step = 0; step < 18; ++step) {
      const double height = 5 * std::pow(1.13, step);
      Lab lab;
      lab.Floor();
      const Entity body = lab.Drop(WithSurface(shape, 0.6, 0.8), 0, height + 0.5);
      while (lab.Vy(body) <= 0) lab.Run(1);
      while (lab.Vy(body) > 0) lab.Run(1);
      EXPECT_WITHIN_PERCENT(lab.Y(body) - 0.5, 0.64 * height, 2) << height;
      EXPECT_NEAR(lab.Spin(body), 0, 1);
    }
  }
}

TEST(Textbook, ACollisionKeepsMomentumAndPartsByTheRestitution) {
  for (const double restitution : {0.0, 0.5, 1.0}) {
    for (const double ratio : {1.0, 3.0, 100.0}) {
      Lab lab(0);
      Collider heavy = WithSurface(BallOf(0.5), 0, restitution);
      heavy.density = Fx(ratio);
      const Entity a = lab.Drop(heavy, 0, 0, 5);
      const Entity b = lab.Drop(WithSurface(BallOf(0.5), 0), 3, 0, -1);
      lab.Run(60);
      EXPECT_WITHIN_PERCENT(ratio * lab.Vx(a) + lab.Vx(b), ratio * 5 - 1, 0.01);
      EXPECT_NEAR(lab.Vx(b) - lab.Vx(a), 6 * restitution, 0.01);
    }
  }
}

// The mean time in which `measure` falls through zero and does so again.
template <class Measure>
double PeriodOf(Lab& lab, Measure measure) {
  std::vector<double> crossings;
  double before = measure();
  for (int tick = 1; tick < 2000 && crossings.size() < 4; ++tick) {
    lab.Run(1);
    const double now = measure();
    if (before > 0 && now <= 0) crossings.push_back(tick - now / (now - before));
    before = now;
  }
  return crossings.size() < 4 ? 0 : (crossings[3] - crossings[0]) / 3 / 60;
}

TEST(Textbook, APendulumHasItsPeriodAndKeepsSwinging) {
  for (const JointKind kind : {JointKind::kRevolute, JointKind::kDistance}) {
    Lab lab;
    const Entity bob = lab.Drop(BallOf(0.1), 2 * std::sin(0.1), -2 * std::cos(0.1));
    lab.edit().Add(bob, Joint{.kind = kind, .to_anchor = Vec2()});
    EXPECT_WITHIN_PERCENT(PeriodOf(lab, [&] { return lab.X(bob); }), 2 * kPi * std::sqrt(0.2), 0.5);
    EXPECT_WITHIN_PERCENT(lab.Speed(bob), 0.1 * std::sqrt(20), 2);
  }
}

TEST(Textbook, ARodSwingsAsAPhysicalPendulum) {
  Lab lab;
  const Entity rod = lab.Drop(BoxOf(0.1, 3), 0, 0, 0.3, 0, {.spin = Fx(0.2 * 180 / kPi)});
  lab.edit().Add(rod, Joint{.anchor = Vec2{0, 1.5_fx}});
  EXPECT_WITHIN_PERCENT(PeriodOf(lab, [&] { return lab.X(rod); }), 2 * kPi * std::sqrt(2 * 3.0 / 30), 0.5);
}

TEST(Textbook, ASpringSwingsAtItsFrequency) {
  for (const JointKind kind : {JointKind::kDistance, JointKind::kPrismatic, JointKind::kWheel}) {
    Lab lab(0);
    const Entity box = lab.Drop(BoxOf(1, 1), 3, 0, 1);
    lab.edit().Add(box, Joint{.kind = kind, .axis = Angle(), .spring_hertz = 1, .spring_damping = 0});
    EXPECT_WITHIN_PERCENT(PeriodOf(lab, [&] { return lab.X(box) - 3; }), 1, 0.5);
  }
}

}  // namespace
}  // namespace tactus::builtin
