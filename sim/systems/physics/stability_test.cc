// What makes physics engines jitter, explode, tunnel or trip.
#include <algorithm>
#include <cmath>

#include "sim/systems/obstacle.h"
#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

TEST(Stability, APyramidStandsForAMinuteAndSleepsAnywhere) {
  std::vector<double> tops;
  for (const Fixed far : {0, 1'000'000}) {
    Lab lab;
    lab.origin = {far, -far};
    lab.Floor();
    const std::vector<Entity> boxes = lab.Pyramid(20);
    lab.Run(3600);
    EXPECT_NEAR(lab.Y(boxes.back()), 19.5, 0.04);
    EXPECT_NEAR(lab.X(boxes.back()), 0, 0.01);
    EXPECT_EQ(lab.edit().Count<With<Asleep>>(), boxes.size());
    tops.push_back(lab.Y(boxes.back()));
  }
  EXPECT_EQ(tops[0], tops[1]);
}

TEST(Stability, ATowerOfFifteenStands) {
  Lab lab;
  lab.Floor();
  Entity top;
  for (int i = 0; i < 15; ++i) top = lab.Drop(BoxOf(1, 1), i % 2 * 0.02, 0.5 + i * 1.01);
  lab.Run(900);
  EXPECT_NEAR(lab.X(top), 0, 0.1);
  EXPECT_NEAR(lab.Y(top), 14.5, 0.07);  // Each of its contacts is a spring.
  EXPECT_TRUE(lab.IsAsleep(top));
}

TEST(Stability, ABoxBearsOneAHundredTimesAsHeavy) {
  Lab lab;
  lab.Floor();
  Collider heavy = BoxOf(1, 1);
  heavy.density = 100;
  const Entity light = lab.Drop(BoxOf(1, 1), 0, 0.5);
  const Entity load = lab.Drop(heavy, 0, 1.6);
  lab.Run(600);
  EXPECT_NEAR(lab.X(light), 0, 0.02);
  EXPECT_NEAR(lab.Y(load), 1.5, 0.06);
  EXPECT_TRUE(lab.IsAsleep(load));
}

TEST(Stability, TinyAndHugeBodiesRestOnEachOther) {
  Lab lab;
  lab.Floor();
  const Entity huge = lab.Drop(BoxOf(100, 100), 0, 51);
  const Entity box = lab.Drop(BoxOf(0.05, 0.05), 20, 103);
  const Entity ball = lab.Drop(BallOf(0.025), -20, 103);
  lab.Run(400);
  EXPECT_NEAR(lab.Y(huge), 50, 0.002);
  for (const Entity tiny : {box, ball}) EXPECT_NEAR(lab.Y(tiny), 100.025, 0.003);
  EXPECT_EQ(lab.edit().Count<With<Asleep>>(), 3u);
}

TEST(Stability, AThousandOnOneSpotSpreadWithoutExploding) {
  for (const Collider& shape : {BallOf(0.5), BoxOf(1, 1)}) {
    Lab lab(0);
    std::vector<Entity> bodies;
    bodies.reserve(1000);
    for (int i = 0; i < 1000; ++i) bodies.push_back(lab.Drop(shape, 0, 0));
    lab.Run(20);
    double farthest = 0;
    for (const Entity body : bodies) {
      ASSERT_LT(lab.Speed(body), 10);
      ASSERT_LE(lab.edit().Items<BodyContact>(body).size(), 24u);
      farthest = std::max(farthest, std::hypot(lab.X(body), lab.Y(body)));
    }
    EXPECT_GT(farthest, 1);
    EXPECT_LT(farthest, 30);
  }
}

TEST(Stability, TooManyOnOneSpotFailTheWorldAndARewindMendsIt) {
  Lab lab(0);
  const Entity ball = lab.Drop(BallOf(0.5), 50, 0, 6);
  WorldState before;
  lab.world.Save(before);
  for (int i = 0; i < 20'000; ++i) lab.Drop(BallOf(0.5), 0, 0);
  const Status status = lab.world.Step();
  EXPECT_EQ(status.code(), ErrorCode::kResourceExhausted);
  EXPECT_NE(status.message().find("too many colliders overlap"), std::string::npos) << status.message();
  lab.world.Restore(before);
  lab.Run(60);
  EXPECT_NEAR(lab.X(ball), 56, 0.01);
}

TEST(Stability, NothingAtAnySpeedPassesAThinWall) {
  const Collider line{.shape = ColliderShape::kSegment, .size = {0, 400}};
  for (const Collider& shape :
       {BallOf(0.1), BoxOf(0.3, 0.2), CapsuleOf(1, 0.03), PolygonOf({{0, 0}, {1, 0}, {0, 1}})}) {
    for (const double speed : {8.0, 31.0, 300.0, 1000.0}) {
      for (const Collider& wall : {BoxOf(0.02, 400), line}) {
        Lab lab(0);
        lab.Fix(wall, 20, 0);
        lab.Fix(wall, -20, 0);
        const Entity body = lab.Drop(WithSurface(shape, 0.1, 0.9), 15, 0, speed, 3, {.spin = 700});
        for (int tick = 0; tick < 90; ++tick) {
          lab.Run(1);
          ASSERT_LT(Abs(lab.physics().CenterOfMass(body).x), 20) << speed << " at tick " << tick;
        }
      }
    }
  }
}

TEST(Stability, AFastBallHitsAThinBodyAsleepOrAwake) {
  for (const int wait : {0, 100}) {
    Lab lab(0);
    const Entity plank = lab.Drop(BoxOf(0.1, 4), 20, 0);
    lab.Run(wait);
    const Entity ball = lab.Drop(BallOf(0.1), 2, 0, 300);
    lab.Run(20);
    EXPECT_LT(lab.X(ball), lab.X(plank));
    EXPECT_WITHIN_PERCENT(lab.Vx(plank), 300 * 0.0314 / 0.4314, 2);
  }
}

TEST(Stability, ABulletHitsAnotherFastBody) {
  Lab lab(0);
  const Entity bullet = lab.Drop(BallOf(0.1), 0, 0, 200, 0, {.bullet = true});
  const Entity target = lab.Drop(BallOf(0.1), 21, 0, -200);
  lab.Run(10);
  EXPECT_LT(lab.X(bullet), lab.X(target));
  EXPECT_NEAR(lab.Vx(target), 0, 0.1);
}

void LaySeparateTiles(Lab& lab) {
  for (int x = 0; x < 100; ++x) lab.Fix(WithSurface(BoxOf(1, 1), 0), x + 0.5, -0.5);
}
void LayObstacles(Lab& lab) {
  for (int x = 0; x < 100; ++x)
    lab.edit().Spawn(Position{{x + 0.5_fx, -0.5_fx}}, Obstacle{.shape = ObstacleShape::kBox, .size = {1, 1}});
}
void LayChain(Lab& lab) {
  const Entity chain = lab.Fix({.shape = ColliderShape::kChain}, 0, 0);
  lab.edit().AddBuffer<ColliderPoint>(chain);
  for (int x = 0; x <= 140; ++x) lab.edit().EditItems<ColliderPoint>(chain).Append({{x * 0.7_fx, 0}});
}
void LayGrid(Lab& lab) {
  const Entity grid = lab.Fix({.shape = ColliderShape::kTiles}, 0, -1);
  std::string row;
  while (row.size() < 100) row += "##=";
  lab.edit().AddBuffer<ColliderTileRow>(grid);
  lab.edit().EditItems<ColliderTileRow>(grid).Append({std::string_view(row)});
}

TEST(Stability, BodiesSlideOverSeamsWithNoSnagOrHop) {
  int floor = 0;
  for (const auto lay : {LaySeparateTiles, LayObstacles, LayChain, LayGrid}) {
    ++floor;
    for (const Collider& shape : {BoxOf(1, 1), BallOf(0.5), CapsuleOf(1, 0.5)}) {
      for (const double speed : {0.7, 5.0, 40.0}) {
        Lab lab;
        lay(lab);
        const Entity body = lab.Drop(WithSurface(shape, 0), 2.2, 0.5, speed);
        for (int tick = 0; tick < 120; ++tick) {
          lab.Run(1);
          ASSERT_NEAR(lab.Y(body), 0.5, 0.002)
              << "floor " << floor << ", speed " << speed << ", tick " << tick;
        }
        EXPECT_NEAR(lab.Vx(body), speed, 0.005) << floor;
        EXPECT_NEAR(lab.X(body), 2.2 + 2 * speed, 0.01) << floor;
      }
    }
  }
}

TEST(Stability, APlankRestsOnTwoPostsAndABoxStopsAtAStep) {
  Lab lab;
  lab.Fix(BoxOf(0.5, 2), -2, -1);
  lab.Fix(BoxOf(0.5, 2), 2, -1);
  const Entity plank = lab.Drop(BoxOf(6, 0.2), 0, 0.3);
  lab.Fix(WithSurface(BoxOf(20, 1), 0), 30, -0.5);
  lab.Fix(BoxOf(2, 0.1), 35, 0);
  const Entity box = lab.Drop(WithSurface(BoxOf(2, 0.5), 0), 25, 0.25, 1);
  lab.Run(600);
  EXPECT_NEAR(lab.Degrees(plank), 0, 0.01);
  EXPECT_TRUE(lab.IsAsleep(plank));
  EXPECT_NEAR(lab.X(box), 33, 0.05);
}

TEST(Stability, EveryShapeComesToRestOnEveryOther) {
  Collider rounded = BoxOf(0.6, 0.3);
  rounded.radius = 0.2_fx;
  const std::vector<Collider> shapes = {
      BallOf(0.4), BoxOf(0.9, 0.5), CapsuleOf(0.6, 0.25), rounded,
      PolygonOf({{0, 0}, {1, 0}, {1.2_fx, 0.5_fx}, {0.5_fx, 0.9_fx}, {-0.2_fx, 0.5_fx}})};
  Lab lab;
  lab.edit().Spawn(Position{{0, -100'000}}, Obstacle{.radius = 100'000});
  for (const int side : {-4, 4})
    lab.edit().Spawn(Position{{side, -1}}, Obstacle{.shape = ObstacleShape::kWall, .size = {0, 500'000}});
  std::vector<Entity> bodies;
  bodies.reserve(60);
  for (int i = 0; i < 60; ++i)
    bodies.push_back(lab.Drop(shapes[i % 5], i % 4 * 1.6 - 2.9 + i * 0.005, 1 + std::floor(i / 4.0) * 1.3, 0,
                              0, {.angular_damping = 2}));
  lab.Run(1200);
  for (const Entity body : bodies) {
    EXPECT_TRUE(lab.IsAsleep(body));
    const Vec2 center = lab.physics().CenterOfMass(body);
    EXPECT_TRUE(Abs(center.x) < 3.8_fx && center.y > 0.2_fx && center.y < 8)
        << center.x.ToDouble() << ", " << center.y.ToDouble();
  }
}

TEST(Stability, AOneWayPlatformHoldsOnlyFromAbove) {
  for (const double speed : {9.0, 30.0}) {
    Lab lab;
    Collider platform = BoxOf(6, 0.2);
    platform.one_way = true;
    lab.Fix(platform, 0, 1.9);
    const Entity box = lab.Drop(BoxOf(0.6, 0.6), 0, 0, 0, speed);
    lab.Run(500);
    EXPECT_NEAR(lab.Y(box), 2.3, 0.002);
  }
}

TEST(Stability, AKinematicPlatformCarriesWhatRestsOnIt) {
  Lab lab;
  const Entity platform = lab.Drop(BoxOf(6, 1), 0, -0.5, 1, 0.5, {.motion = Motion::kKinematic});
  const Entity box = lab.Drop(BoxOf(1, 1), 0, 0.5, 1, 0.5);
  const Entity wheel = lab.Drop(BallOf(1), 50, 0, 0, 0, {.motion = Motion::kKinematic, .spin = 45});
  lab.Run(600);
  EXPECT_EQ(lab.X(platform), 10);
  EXPECT_NEAR(lab.Degrees(wheel), 90, 1e-6);
  EXPECT_NEAR(lab.X(box), 10, 0.01);
  EXPECT_NEAR(lab.Y(box), 5.5, 0.002);
}

TEST(Stability, LayersAndParentsKeepCollidersApart) {
  Lab lab;
  Collider floor = BoxOf(20, 1);
  floor.layers = 2;
  const Entity ground = lab.Fix(floor, 0, -0.5);
  Collider ghostly = BallOf(0.5);
  ghostly.collides_with = 1;
  const Entity falls = lab.Drop(ghostly, -3, 1);
  const Entity rests = lab.Drop(BallOf(0.5), 0, 1);
  const Entity child = lab.Drop(BallOf(0.5), 3, 1);
  lab.edit().SetParent(child, ground);
  lab.Run(90);
  EXPECT_LT(std::max(lab.Y(falls), lab.Y(child)), -5);
  EXPECT_NEAR(lab.Y(rests), 0.5, 0.002);
}

}  // namespace
}  // namespace tactus::builtin
