// Movers and agents among static colliders.
#include "sim/systems/movement/static_colliders.h"
#include "sim/systems/query_tests/level.h"
#include "sim/systems/steering.h"

namespace tactus::builtin {
namespace {

template <class... More>
Entity AddMover(Level& level, Vec3 at, Vec3 velocity, const More&... more) {
  return level.edit.Spawn(Position{at}, Velocity{velocity}, Radius(), more...);
}

// Sets the velocity before each tick, and checks that the mover stays out of every collider.
void Push(Level& level, Entity mover, Vec3 velocity, int ticks) {
  for (int tick = 0; tick < ticks; ++tick) {
    level.edit.Edit<Velocity>(mover).value = velocity;
    test::RunTicks(level.world, 1);
    ASSERT_THAT(level.colliders().Overlapping(level.edit.Position(mover), 0.498_fx), IsEmpty()) << tick;
  }
}

TEST(MoversAmongColliders, SlideOverTilesAndStopInACorner) {
  Level level(2);
  level.AddTiles({}, {".........#", "..#......#", "##########"});
  const Entity mover = AddMover(level, {4, 3}, {});
  Push(level, mover, {2, -5}, 10);
  EXPECT_TRUE(IsNear(level.edit.Position(mover), {6, 1.5_fx}));
  Push(level, mover, {300, -5}, 2);
  EXPECT_TRUE(IsNear(level.edit.Position(mover), {8.5_fx, 1.5_fx}));
}

TEST(MoversAmongColliders, SlideAlongATurnedBoxAndLeaveItsInside) {
  for (const int dimensions : {2, 3}) {
    Level level(dimensions);
    level.Add({}, BoxOf({100, 2, 10 * (dimensions - 2)}), Facing{Angle::Degrees(45)});
    const Vec3 out = WithLength(Vec3{-1, 1}, 1.5_fx);
    const Entity mover = AddMover(level, out, {});
    Push(level, mover, {4, 0}, 20);
    EXPECT_TRUE(IsNear(level.edit.Position(mover), out + Vec3{4, 4}, 0.01_fx));
    level.edit.Edit<Position>(mover).value = out / 4;
    Push(level, mover, {}, 1);
    EXPECT_TRUE(IsNear(level.edit.Position(mover), out, 0.01_fx));
  }
}

TEST(MoversAmongColliders, CrossTheTrianglesOfAHeightField) {
  Level level(3);
  const Entity field =
      level.Fill<ColliderHeight>(level.Add({}, {.shape = ColliderShape::kHeightField, .columns = 20}), {});
  for (int i = 0; i < 400; ++i)
    level.edit.EditItems<ColliderHeight>(field).Append({std::max(i % 20 - 10, 0)});
  const Entity mover = AddMover(level, {1, 1, 0.5_fx}, {});
  Push(level, mover, {3, 2, -1}, 20);
  EXPECT_TRUE(IsNear(level.edit.Position(mover), {7, 5, 0.5_fx}));
  Push(level, mover, {5, 0, -1}, 30);
  EXPECT_GT(level.edit.Position(mover).z, 4);
  Push(level, mover, {0, 0, -500}, 2);
}

TEST(MoversAmongColliders, PassThroughWhatIsNotStaticAndSolidForThem) {
  Level level(2);
  level.Add({2, 0}, {.sensor = true, .radius = 1});
  level.Add({4, 0}, {.one_way = true, .radius = 1});
  level.Add({6, 0}, {.collides_with = 2, .radius = 1});
  level.Add({8, 0}, BallOf(1), Velocity());
  const Entity wall = level.Add({12, 0}, {.shape = ColliderShape::kSegment, .size = {0, 9}});
  const Entity mover = AddMover(level, {}, {10, 0}, BallOf(0.5_fx));
  level.edit.SetParent(level.Add({1, 0}, BallOf(1), Attached{{1, 0}}), mover);
  const Entity other = AddMover(level, {}, {10, 0}, SteeringGroups{2});
  const Entity lift = level.Add({}, BoxOf({1, 1}), Velocity{{10, 0}});
  test::RunTicks(level.world, 20);
  EXPECT_TRUE(IsNear(level.edit.Position(mover), {11.5_fx, 0}));
  EXPECT_TRUE(IsNear(level.edit.Position(other), {4.5_fx, 0}));
  EXPECT_EQ(level.edit.Position(lift), (Vec3{20, 0}));
  level.edit.Edit<Collider>(wall).sensor = true;
  level.edit.Edit<Velocity>(mover).value = {10, 0};
  test::RunTicks(level.world, 2);
  EXPECT_GT(level.edit.Position(mover).x, 13);
}

TEST(MoversAmongColliders, SteerRoundThem) {
  for (int kind = 0; kind < 4; ++kind) {
    Level level(2);
    if (kind == 0)
      level.Add({}, {.shape = ColliderShape::kPolygon, .points = Outline({{0, -6}, {3, 0}, {0, 5}})});
    if (kind == 1) level.Add({}, BoxOf({1, 12}), Facing{Angle::Degrees(10)});
    if (kind == 2) level.AddTiles({0, -3}, {"#", "##", "#", "##", "#", "#"});
    if (kind == 3)
      level.Fill<ColliderPoint>(level.Add({}, {.shape = ColliderShape::kChain}),
                                {{{0, -5}}, {{1, 0}}, {{0, 5}}});
    const Entity agent =
        AddMover(level, {-10, 0}, {}, MaxSpeed{5}, Arrive{.target = {10, 0}}, AvoidObstacles());
    test::RunTicks(level.world, 150);
    EXPECT_TRUE(IsNear(level.edit.Position(agent), {10, 0}, 0.05_fx)) << kind;
  }
}

TEST(MoversAmongColliders, ReadTheLevelAgainOnlyWhenItChanges) {
  Level level(2);
  const Entity tiles = level.AddTiles({}, {"#./#"});
  AddMover(level, {0, 5}, {1, 0});
  level.edit.Spawn(Position{{0, 9}}, Velocity{{1, 0}}, Obstacle{.radius = 1});
  const WorldView view(level.world.state());
  internal::StaticColliders colliders;
  EXPECT_TRUE(colliders.Refresh(view));
  EXPECT_EQ(colliders.solids().size(), 3U);
  WorldState start;
  level.world.Save(start);
  test::RunTicks(level.world, 3);
  EXPECT_FALSE(colliders.Refresh(view));
  level.world.Restore(start);
  EXPECT_FALSE(colliders.Refresh(view));
  level.edit.Despawn(tiles);
  EXPECT_TRUE(colliders.Refresh(view));
  EXPECT_THAT(colliders.solids(), IsEmpty());
}

}  // namespace
}  // namespace tactus::builtin
