#include <algorithm>
#include <cmath>

#include "sim/systems/character_tests/course.h"
#include "sim/systems/obstacle.h"

namespace tactus::test {
namespace {

constexpr double kStride = 7.0 / 60;

TEST_P(CharacterTest, ItStandsOnASlopeWithNoCreep) {
  Terrain({{-10, -8}, {10, 8}});
  Start({0, 1});
  ASSERT_TRUE(state().grounded);
  EXPECT_EQ(x(), 0);
  const Vec3 rest = view().Position(hero);
  Run(600);
  EXPECT_EQ(view().Position(hero), rest);
  EXPECT_FALSE(view().ChangedSince<Position>(hero, 100) || view().ChangedSince<Character>(hero, 100));
}

TEST_P(CharacterTest, ItWalksUpAndDownHillsAtFullSpeedWithNoHop) {
  Terrain(
      {{-9, 0}, {2, 0}, {5, 3}, {6, 3}, {9, 0}, {11, 2}, {13, 0}, {15, -1}, {17, -1.2_fx}, {40, -1.2_fx}});
  Start({0, 0});
  for (const int way : {1, -1}) {
    controls().move = {way, 0, 0};
    Run(15);
    for (int i = 0; i < 170; ++i) {
      const double before = x();
      Run(1);
      ASSERT_TRUE(state().grounded) << x();
      ASSERT_NEAR(x() - before, way * kStride, 0.001) << x();
    }
  }
  EXPECT_THAT(events, IsEmpty());
}

TEST_P(CharacterTest, ItCrossesSeamsWithNoSnagOrHop) {
  std::vector<Vec2> line;
  for (int i = -2; i < 10; ++i) Block({i, -1}, {i + 1, 0});
  for (int i = 20; i <= 40; ++i) line.push_back({Fixed(i) / 2, 0});
  Terrain(line);
  for (int i = 20; i < 30; ++i)
    edit().Spawn(Position{At(i + 0.5_fx, -0.5_fx)},
                 Obstacle{.shape = ObstacleShape::kBox, .size = {1, 1, flat() ? 0 : 1}});
  const Entity tiles = edit().Spawn(Position{flat() ? At(30, -1) : Vec3{30, -0.5_fx, -1}},
                                    Collider{.shape = ColliderShape::kTiles});
  edit().AddBuffer<builtin::ColliderTileRow>(tiles);
  edit().EditItems<builtin::ColliderTileRow>(tiles).Append({flat() ? "##==##=#==####" : "##############"});
  Start({0, 0});
  controls().move = {1, 0, 0};
  Run(10);
  while (x() < 42) {
    const double before = x();
    Run(1);
    ASSERT_NEAR(x() - before, kStride, 0.0001) << x();
    ASSERT_NEAR(height(), 0, 0.0002) << x();
    ASSERT_TRUE(state().grounded) << x();
  }
}

TEST_P(CharacterTest, ItSlidesDownASeamedWallAsFastAsItFalls) {
  for (int i = -20; i < 3; ++i) Block({0.5_fx, i}, {1.5_fx, i + 1});
  Spawn({0, 0}, {.move = {1, 0, 0}});
  Run(54);
  EXPECT_NEAR(height(), -15 * 0.9 * 0.9, 0.02);
}

TEST_P(CharacterTest, ItClimbsStairsAtAnySpeedAndStopsAtAHigherStep) {
  Block({-5, -1}, {20, 0});
  for (int i = 1; i <= 5; ++i) Block({1 + i * 0.6_fx, 0}, {20, i * 0.3_fx});
  Block({7, 0}, {20, 1.9_fx});
  for (const Fixed pace : {1_fx, 0.05_fx}) {
    Start({0, 0});
    for (const int way : {1, -1}) {
      controls().move = {pace * way, 0, 0};
      for (int i = 0; i < (65 / pace).RoundToInt(); ++i) {
        Run(1);
        ASSERT_TRUE(state().grounded) << x();
      }
      EXPECT_NEAR(height(), way == 1 ? 1.5 : 0, 0.005);
      EXPECT_NEAR(x(), way == 1 ? 6.6 : -0.5, way == 1 ? 0.03 : 0.6);
    }
    edit().Despawn(hero);
  }
}

TEST_P(CharacterTest, ItCannotWalkOrJumpUpASteepSlopeAndRestsAtItsFoot) {
  Terrain({{-5, 0}, {2, 0}, {12, 15}});
  Start({0, 0});
  controls().move = {1, 0, 0};
  Run(120);
  const Vec3 rest = view().Position(hero);
  Run(60);
  EXPECT_EQ(view().Position(hero), rest);
  EXPECT_LT(height(), 0.03);
  EXPECT_TRUE(state().grounded);
  for (int i = 0; i < 600; ++i) {
    controls().jump = i % 30 < 25;
    Run(1);
    ASSERT_LT(height(), 2.6);
  }
}

TEST_P(CharacterTest, TwoSteepSlopesHoldItSoThatItCanJumpOut) {
  Terrain({{-3, 6}, {0, 0}, {3, 6}});
  Start({0.3_fx, 2});
  Run(60);
  events.clear();
  Run(60);
  EXPECT_TRUE(state().grounded);
  controls().jump = true;
  Run(2);
  EXPECT_THAT(events, ElementsAre("jump", "part"));
}

TEST_P(CharacterTest, AJumpHasItsHeightAtAnyTickRateAndATapIsLower) {
  for (const int rate : {20, 60, 240}) {
    Course course(kind, {.tick_rate = rate});
    course.Block({-5, -1}, {5, 0});
    course.Spawn({0, 0});
    course.Run(rate);
    for (const int held : {2 * rate, rate / 20}) {
      events.clear();
      double top = 0;
      for (int i = 0; i < 2 * rate; ++i) {
        course.controls().jump = i < held;
        course.Run(1);
        top = std::max(top, course.height());
      }
      EXPECT_NEAR(top, held > rate ? 2.5 : 1.05, 0.03);
      EXPECT_THAT(events, ElementsAre("jump", "part", "touch", "land"));
      course.controls().jump = false;
      course.Run(1);
    }
  }
}

TEST_P(CharacterTest, APressCountsJustAfterAnEdgeAndJustBeforeALanding) {
  Block({-5, -1}, {1, 0});
  for (const int late : {5, 8}) {
    Start({0, 0});
    controls().move = {1, 0, 0};
    while (state().grounded) Run(1);
    Run(late);
    controls().jump = true;
    Run(1);
    EXPECT_EQ(std::ranges::count(events, "jump"), late == 5 ? 1 : 0);
    edit().Despawn(hero);
  }
  for (const Fixed drop : {0.1_fx, 0.5_fx}) {
    events.clear();
    Spawn({0, drop}, {.jump = true});
    Run(20);
    EXPECT_EQ(std::ranges::count(events, "jump"), drop < 0.2_fx ? 1 : 0);
    edit().Despawn(hero);
  }
}

TEST_P(CharacterTest, AThinWallStopsItAtAnySpeed) {
  Terrain({{-5, 0}, {30, 0}, {30, 50}});
  Start({0, 0});
  edit().Edit<Velocity>(hero).value = At(100'000, 10'000);
  Run(10);
  EXPECT_NEAR(x(), 29.6, 0.02);
}

TEST_P(CharacterTest, OneThatStartsInsideTheFloorComesOutOnTop) {
  for (int i = -8; i < 8; ++i) Block({i, -1}, {i + 1, 0});
  Start({0, -0.8_fx});
  EXPECT_NEAR(height(), 0, 0.005);
  EXPECT_TRUE(state().grounded && !state().squeezed);
}

TEST_P(CharacterTest, TheWorldsBoundsAreAFloorAndWalls) {
  Course course(kind, {.tick_rate = 60, .bounds = Box{At(-3, 0) - Vec3{0, flat() ? 0 : 3, 0}, At(3, 9)}});
  course.Spawn({0, 2}, {.move = {1, 0, 0}});
  course.Run(90);
  EXPECT_EQ(course.PlaceOf(course.hero), (Vec2{3, 0}));
  EXPECT_TRUE(course.state().grounded && !course.state().ground);
}

TEST_P(CharacterTest, WithNoGravityItMovesAlongEveryAxisAndSlidesOnWalls) {
  Block({1, -50}, {2, 50});
  Spawn({0, 0}, {.move = At(1, 1), .gravity_scale = 0});
  Run(60);
  EXPECT_NEAR(x(), 0.6, 0.01);
  EXPECT_NEAR(height(), 4.7, 0.3);
  EXPECT_FALSE(state().grounded);
}

TEST(CharacterTerrainTest, ItRoamsARoughHeightFieldAndNeverLeavesTheGround) {
  for (const ColliderShape shape : {ColliderShape::kCapsule, ColliderShape::kBox}) {
    Course course({3, shape});
    const Entity field = course.edit().Spawn(Position{{-30, -30, 0}},
                                             Collider{.shape = ColliderShape::kHeightField, .columns = 61});
    course.edit().AddBuffer<builtin::ColliderHeight>(field);
    Random random(4);
    for (int i = 0; i < 61 * 61; ++i)
      course.edit().EditItems<builtin::ColliderHeight>(field).Append({random.Between(0, 0.6_fx)});
    course.Spawn({0, 1});
    course.Run(30);
    for (int i = 0; i < 1500; ++i) {
      course.controls().move = ToVec3(Direction(Angle::Degrees(Fixed(i) / 2)));
      const Vec2 before = course.view().Position(course.hero).xy();
      course.Run(1);
      ASSERT_TRUE(course.state().grounded) << i;
      if (i <= 10) continue;
      ASSERT_NEAR(Distance(before, course.view().Position(course.hero).xy()).ToDouble(), kStride, 0.002) << i;
    }
  }
}

}  // namespace
}  // namespace tactus::test
