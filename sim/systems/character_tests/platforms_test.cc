#include <algorithm>
#include <cmath>

#include "sim/systems/character_tests/course.h"

namespace tactus::test {
namespace {

using ::testing::Contains;

TEST_P(CharacterTest, ItJumpsThroughAOneWayPlatformLandsOnTopAndDropsThrough) {
  Block({-5, -1}, {5, 0});
  const Entity platform = Block({-2, 1.75_fx}, {2, 2}, /*one_way=*/true);
  Start({0, 0});
  controls().jump = true;
  Run(90);
  EXPECT_NEAR(height(), 2, 0.005);
  EXPECT_EQ(state().ground, platform);
  controls().move = At(0, -1);
  Run(1);
  controls().move = {};
  Run(60);
  EXPECT_NEAR(height(), 0, 0.005);
  EXPECT_EQ(x(), 0);
}

TEST_P(CharacterTest, ItRidesAShuttleWithNoLag) {
  for (const bool one_way : {false, true}) {
    const Entity platform = Platform({-2, -0.5_fx}, {2, 0}, {}, one_way);
    Start({1, 0});
    edit().Add(platform, Shuttle{.to = At(12, 9), .period = TimeSpan::Seconds(2), .smooth = one_way});
    const Vec2 offset = PlaceOf(hero) - PlaceOf(platform);
    for (int i = 0; i < 300; ++i) {
      Run(1);
      ASSERT_EQ(PlaceOf(hero) - PlaceOf(platform), offset);
    }
    EXPECT_EQ(PlaceOf(platform), (Vec2{12, 9}));
    EXPECT_THAT(events, IsEmpty());
    edit().Despawn(hero);
    edit().Despawn(platform);
  }
}

TEST_P(CharacterTest, AShuttleWaitsAtEachEndAndNeverDrifts) {
  const Entity platform = Platform({-1, -1}, {1, 1}, {});
  edit().Add(
      platform,
      Shuttle{.to = At(3.3_fx, 0.7_fx), .period = TimeSpan::Seconds(3), .wait = TimeSpan::Milliseconds(500)});
  Run(180 * 40 + 60);
  for (const Vec2 end : {Vec2{3.3_fx, 0.7_fx}, Vec2()}) {
    EXPECT_EQ(PlaceOf(platform), end);
    Run(30);
    EXPECT_EQ(PlaceOf(platform), end);
    Run(60);
  }
}

TEST_P(CharacterTest, AJumpFromAMovingPlatformComesDownOnTheSameSpot) {
  const Entity platform = Platform({-9, -0.5_fx}, {9, 0}, {5, 0});
  Start({0, 0});
  const Fixed offset = PlaceOf(hero).x - PlaceOf(platform).x;
  controls().jump = true;
  Run(90);
  EXPECT_THAT(events, Contains("land"));
  EXPECT_NEAR((PlaceOf(hero).x - PlaceOf(platform).x).ToDouble(), offset.ToDouble(), 0.1);
}

TEST_P(CharacterTest, ARisingOneWayPlatformCatchesIt) {
  const Entity platform = Platform({-2, -6.1_fx}, {2, -6}, {0, 20}, /*one_way=*/true);
  Start({0, 0});
  EXPECT_EQ(state().ground, platform);
  EXPECT_NEAR(height(), 4, 0.005);
}

TEST_P(CharacterTest, ItTurnsWithItsPlatform) {
  const Entity platform = Platform({-5, -0.5_fx}, {5, 0}, {});
  Start({3, 0});
  edit().Edit<RigidBody>(platform).spin = 30;
  for (int i = 0; i < 60; ++i) {
    Run(1);
    ASSERT_TRUE(state().grounded && !state().squeezed);
  }
  EXPECT_NEAR(Heading(view().Position(hero).xy() - Vec2{0, flat() ? 0.5_fx : 0}).ToDegrees().ToDouble(),
              flat() ? 36 : 30, flat() ? 4 : 0.05);
}

TEST_P(CharacterTest, AThinFastPlatformPushesItAlong) {
  Block({-5, -1}, {50, 0});
  Start({0, 0});
  const Entity wall = Platform({-3, 0}, {-2.9_fx, 3}, {40, 0});
  Run(30);
  EXPECT_NEAR(x(), PlaceOf(wall).x.ToDouble() + 0.45, 0.01);
  EXPECT_FALSE(state().squeezed);
}

TEST_P(CharacterTest, ASqueezeIsReportedAndNeverPutsItThroughAWall) {
  Terrain({{-20, 0}, {2, 0}, {2, 30}});
  for (const Vec2 velocity : {Vec2{2, 0}, Vec2{25, 0}, Vec2{0, -2}, Vec2{0, -25}}) {
    Start({1, 0});
    const Entity press =
        velocity.x > 0 ? Platform({-4, 0}, {0, 5}, velocity) : Platform({-4, 2}, {4, 5}, velocity);
    for (int i = 0; i < 200; ++i) {
      Run(1);
      ASSERT_LT(x(), 1.6);
      ASSERT_GT(height(), -0.008);
    }
    EXPECT_THAT(events, Contains("squeeze"));
    EXPECT_FALSE(state().squeezed);
    edit().Despawn(hero);
    edit().Despawn(press);
  }
}

TEST_P(CharacterTest, ItFallsWhenItsGroundIsTakenAway) {
  const Entity floor = Block({-5, -1}, {5, 0});
  Start({0, 0});
  edit().Despawn(floor);
  Run(30);
  EXPECT_LT(height(), -3);
  EXPECT_THAT(events, ElementsAre("part"));
}

TEST_P(CharacterTest, CharactersBlockEachOtherAndTouchOnce) {
  Block({-9, -1}, {9, 0});
  Start({3, 0});
  const Entity other = hero;
  Start({-3, 0});
  controls().move = {1, 0, 0};
  edit().Edit<Character>(other).move = {-1, 0, 0};
  Run(120);
  EXPECT_NEAR(PlaceOf(other).x.ToDouble() - x(), 0.8, 0.02);
  EXPECT_THAT(events, ElementsAre("touch", "touch"));
  edit().Despawn(other);
  EXPECT_THAT(events, Contains("part"));
}

TEST_P(CharacterTest, OneOnAnothersHeadRidesALiftWithIt) {
  const Entity lift = Platform({-2, -1}, {2, 0}, {});
  const Entity upper = Spawn({0, 1.7_fx});
  Start({0, 0});
  const Vec2 offset = PlaceOf(upper) - PlaceOf(hero);
  edit().Edit<Velocity>(lift).value = At(2, 6);
  Run(60);
  EXPECT_NEAR(height(), 6, 0.005);
  EXPECT_EQ(PlaceOf(upper) - PlaceOf(hero), offset);
  EXPECT_THAT(events, IsEmpty());
}

TEST_P(CharacterTest, CharactersThatStartOnOneSpotSpreadOut) {
  Block({-9, -1}, {9, 0});
  std::vector<Entity> all;
  all.reserve(4);
  for (int i = 0; i < 4; ++i) all.push_back(Spawn({0, 0}));
  Run(120);
  for (const Entity a : all) {
    for (const Entity b : all)
      EXPECT_TRUE(a == b || Distance(view().Position(a), view().Position(b)) > 0.75_fx);
  }
}

Entity SpawnCrate(Course& course, Vec2 at, Vec2 size, Fixed density) {
  return course.edit().Spawn(
      Position{ToVec3(at)}, Velocity(), Facing(), RigidBody(),
      Collider{.shape = ColliderShape::kBox, .size = ToVec3(size), .density = density});
}

TEST(CharacterBodiesTest, ItPushesALightCrateWithoutTippingItAndNotAHeavyOne) {
  for (const ColliderShape shape : {ColliderShape::kCapsule, ColliderShape::kBox}) {
    for (const int density : {1, 50}) {
      Course course({2, shape});
      course.Block({-5, -1}, {50, 0});
      const Entity crate = SpawnCrate(course, {2, 0.5_fx}, {1, 1}, density);
      course.Spawn({0, 0});
      course.Run(90);
      course.controls().move = {1, 0, 0};
      course.Run(120);
      EXPECT_NEAR(course.PlaceOf(crate).x.ToDouble(), density == 1 ? 12.5 : 2, density == 1 ? 2 : 0.05);
      EXPECT_NEAR(course.PlaceOf(crate).x.ToDouble() - course.x(), 0.9, 0.1);
      EXPECT_LT(Abs(Sin(course.view().Find<Facing>(crate)->value)), 0.05_fx);
    }
  }
}

TEST(CharacterBodiesTest, ItsWeightTipsASeesawThatItStaysOn) {
  Course course({2, ColliderShape::kCapsule});
  course.Block({-9, -1}, {9, 0});
  course.Block({-0.1_fx, 0}, {0.1_fx, 0.6_fx});
  const Entity plank = SpawnCrate(course, {0, 0.7_fx}, {6, 0.2_fx}, 2);
  course.Spawn({2, 0.8_fx});
  course.Run(5);
  for (int i = 0; i < 180; ++i) {
    course.Run(1);
    ASSERT_EQ(course.state().ground, plank) << i;
  }
  EXPECT_LT(Sin(course.view().Find<Facing>(plank)->value), -0.15_fx);
}

}  // namespace
}  // namespace tactus::test
