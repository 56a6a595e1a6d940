#include "sim/systems/movement.h"

#include "sim/systems/per_tick.h"
#include "sim/systems/test_world.h"

namespace tactus {
namespace {

TEST(Movement, AddsVelocityInUnitsASecond) {
  World world = MakeWorld({.tick_rate = 64});
  const WorldEditor<> edit(world);
  const Entity mover = edit.Spawn(Position{{1, 2, 3}}, Velocity{{4, -2, 1}});
  RunTicks(world, 128);
  EXPECT_EQ(edit.Position(mover), (Vec3{9, -2, 5}));
}

TEST(Movement, BouncesOffTheBoundsAndNeverLeavesThem) {
  const Box bounds{{0, 0, 0}, {10, 10, 0}};
  World world = MakeWorld({.dimensions = 2, .bounds = bounds});
  const WorldEditor<> edit(world);
  const Entity slow = edit.Spawn(Position{{9, 5, 0}}, Velocity{{3, 0, 0}});
  const Entity fast = edit.Spawn(Position{{5, 5, 0}}, Velocity{{Fixed::Max(), Fixed::Min(), 0}});
  for (int tick = 0; tick < 30; ++tick) {
    RunTicks(world, 1);
    ASSERT_TRUE(bounds.Contains(edit.Position(slow)) && bounds.Contains(edit.Position(fast)));
  }
  EXPECT_EQ(edit.Get<Velocity>(slow).value, (Vec3{-3, 0, 0}));
}

TEST(Movement, MaxSpeedLimitsVelocity) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity mover = edit.Spawn(Position(), Velocity{{30, 40, 0}}, MaxSpeed{5});
  RunTicks(world, 1);
  EXPECT_EQ(edit.Get<Velocity>(mover).value, (Vec3{3, 4, 0}));
}

TEST(Movement, FacingFollowsVelocityAndStaysWhenItStops) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity mover = edit.Spawn(Position(), Velocity{{0, 2, 0}}, Facing());
  RunTicks(world, 1);
  edit.Edit<Velocity>(mover) = {};
  RunTicks(world, 1);
  EXPECT_EQ(edit.Get<Facing>(mover).value, Angle::Degrees(90));
}

TEST(Movement, PitchFollowsVelocity) {
  World world = MakeWorld({.dimensions = 3});
  const WorldEditor<> edit(world);
  const Entity mover = edit.Spawn(Position(), Velocity{{3, 4, -5}}, Pitch());
  RunTicks(world, 1);
  EXPECT_EQ(edit.Get<Pitch>(mover).value, Angle::Degrees(-45));
}

TEST(Movement, MarksOnlyTheColumnsThatItChanges) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity resting = edit.Spawn(Position(), Velocity());
  const Entity mover = edit.Spawn(Position(), Velocity{{1, 1, 0}}, Facing());
  RunTicks(world, 5);
  const WorldView view(world.state());
  EXPECT_FALSE(view.ChangedSince<Position>(resting, 3));
  EXPECT_TRUE(view.ChangedSince<Position>(mover, 3));
  EXPECT_FALSE(view.ChangedSince<Velocity>(mover, 3));
  EXPECT_FALSE(view.ChangedSince<Facing>(mover, 3));
}

TEST(Movement, LeavesPausedEntitiesWhereTheyAre) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity mover = edit.Spawn(Position(), Velocity{{1, 0, 0}});
  edit.Pause(mover);
  RunTicks(world, 5);
  EXPECT_EQ(edit.Position(mover), Vec3());
}

TEST(PerTick, AddsUpToTheRateTimesTheTimeAfterEveryTick) {
  Random random(1);
  for (const int rate : {1, 20, 30, 60, 64, 128, 144, 1000}) {
    for (int i = 0; i < 200; ++i) {
      const int64_t limit = int64_t{1} << (1 + i % 40);
      const Fixed speed = Fixed::FromRaw(random.IntBetween(-limit, limit));
      const int64_t first = int64_t{rate} * random.IntBetween(0, 1'000'000'000);
      Fixed total;
      for (int ticks = 1; ticks <= 2 * rate + 1; ++ticks) {
        total += PerTick(rate, first + ticks)(speed);
        ASSERT_EQ(total, Over(speed, *TimeSpan::TickLength(rate) * ticks)) << rate;
      }
    }
  }
}

TEST(Movement, DistanceIsVelocityTimesTimeAtEveryTickRate) {
  const Vec3 velocity{0.1_fx, 0.005_fx, -Fixed::Epsilon()};
  const Vec3 start{1'000'000'000, -7, 0};
  for (const int rate : {1, 30, 128, 1000}) {
    World world = MakeWorld({.tick_rate = rate});
    const WorldEditor<> edit(world);
    RunTicks(world, 7);
    const Entity mover = edit.Spawn(Position{start}, Velocity{velocity});
    RunTicks(world, 100 * rate);
    EXPECT_EQ(edit.Position(mover), start + velocity * 100) << rate;
  }
}

TEST(Attachment, ACallThatWouldMoveAChildIsRefusedUnlessItDetachesIt) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity turret = edit.Spawn(Position(), Attached());
  edit.SetParent(turret, edit.Spawn(Position()));
  const auto apply = [&](const UpdateCommand& update) {
    EXPECT_TRUE(world.Step({.commands = {{update}}}).ok());
    return world.report().commands[0].status;
  };
  const Patch move = ToPatch(Position{{5, 0, 0}});
  EXPECT_NE(apply({turret, {move}}).message().find("set Attached.offset"), std::string::npos);
  EXPECT_TRUE(apply({turret, {ToPatch(Position())}}).ok());
  EXPECT_TRUE(apply({turret, {move}, {&TypeOf<Attached>()}}).ok());
  EXPECT_EQ(edit.Position(turret), (Vec3{5, 0, 0}));
}

TEST(Attachment, ChildrenFollowInTheSameTickAtAnyDepth) {
  World world = MakeWorld({.tick_rate = 1});
  const WorldEditor<> edit(world);
  const Entity muzzle = edit.Spawn(Position(), Attached{{0, 0, 1}});
  const Entity turret = edit.Spawn(Position(), Attached{{0, 2, 0}});
  const Entity tank = edit.Spawn(Position(), Velocity{{3, 0, 0}});
  edit.SetParent(muzzle, turret);
  edit.SetParent(turret, tank);
  RunTicks(world, 1);
  EXPECT_EQ(edit.Position(turret), (Vec3{3, 2, 0}));
  EXPECT_EQ(edit.Position(muzzle), (Vec3{3, 2, 1}));
}

}  // namespace
}  // namespace tactus
