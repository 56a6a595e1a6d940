#include "sim/ecs/testing/allocation_counter.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/builtins.h"
#include "sim/systems/lag/seen_world.h"
#include "sim/systems/play_tests/support.h"
#include "sim/systems/spatial_index.h"

namespace tactus::test {
namespace {

constexpr PlayerId kShooter = 1;

// A shot along the y axis, at `x`.
struct Trigger {
  std::optional<Fixed> x;

  static constexpr auto Spec() { return InputSpec("Trigger", Field("x", &Trigger::x)); }
};

struct Wounds {
  int64_t count = 0;

  static constexpr auto Spec() { return ComponentSpec("Wounds", Field("count", &Wounds::count)); }
};

struct Guard {
  std::optional<Fixed> reach;
  int64_t stance = 0;
  int64_t untracked = 0;
  Angle angle;

  static constexpr auto Spec() {
    return ComponentSpec("Guard", Field("reach", &Guard::reach).Interpolate(),
                         Field("stance", &Guard::stance), Field("untracked", &Guard::untracked),
                         Field("angle", &Guard::angle).Interpolate())
        .Enableable();
  }
};

class GunSystem : public System<GunSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Gun"); }
  void Update() override {
    const std::optional<Fixed> x = world().Input<Trigger>(kShooter).x;
    if (!x) return;
    for (const SpatialHit& hit : targets_.SeenBy(world(), kShooter).Raycast({*x, -10, 0}, {*x, 10, 0}))
      ++world().Edit<Wounds>(hit.entity).count;
  }

 private:
  SpatialIndex<With<Wounds>> targets_;
};

void DefineRange(GameBuilder& game) {
  game.Add<Trigger, Wounds, Guard, GunSystem>();
  game.Extension<LagCompensation>().Track(&Guard::reach, &Guard::stance, &Guard::angle);
}

// Ten ticks a second, and five of history.
World MakeRange(TimeSpan limit = TimeSpan::Milliseconds(500)) {
  World world = Make({.settings = {.tick_rate = 10, .dimensions = 2},
                      .play = {.lag_compensation = limit},
                      .define = DefineRange});
  Join(world, kShooter);
  return world;
}

class LagCompensationTest : public testing::Test {
 protected:
  // It goes 2 units a tick.
  Entity SpawnRunner(const Ghost& ghost = {}) {
    return edit().Spawn(Position(), Velocity{{20, 0, 0}}, Radius{0.25_fx}, Wounds(), LagCompensated(), ghost);
  }
  static Frame Shot(std::optional<Fixed> x, Fixed lag) {
    return {.inputs = {{kShooter, ToValue(Trigger{x}).lanes, lag}}};
  }
  // Runs a tick with the shot in it.
  bool Hits(Entity target, Fixed x, Fixed lag) {
    const int64_t before = edit().Get<Wounds>(target).count;
    Step(world, Shot(x, lag));
    return edit().Get<Wounds>(target).count > before;
  }
  // Between two ticks.
  SeenWorld<Observer> Seen(Fixed lag) {
    Frame frame = Shot(std::nullopt, lag);
    frame.advance = false;
    Step(world, frame);
    return {WorldView(world.state()), kShooter};
  }
  Fixed SeenX(Entity entity, Fixed lag) { return Seen(lag).Find<Position>(entity).value().value.x; }
  WorldEditor<> edit() { return WorldEditor<>(world); }

  World world = MakeRange();
  Entity runner = SpawnRunner();
};

TEST_F(LagCompensationTest, AShotAtWhatALaggingClientShowedHits) {
  GhostClient client(world, kShooter);
  client.Receive();
  for (int tick = 1; tick <= 20; ++tick) {
    RunTicks(world, 1);
    client.Receive();
  }
  const Fixed aim = client.Show(17.25_fx).Position(runner).x;
  EXPECT_EQ(aim, 34.5_fx);
  const World before(world.state());
  EXPECT_FALSE(Hits(runner, aim, 0));
  world.Restore(before.state());
  EXPECT_TRUE(Hits(runner, aim, 21 - 17.25_fx));
}

TEST_F(LagCompensationTest, NobodySeesFartherBackThanTheLimit) {
  RunTicks(world, 20);
  EXPECT_FALSE(Hits(runner, 2 * (21 - 8), 8));
  EXPECT_TRUE(Hits(runner, 2 * (22 - 5), 8));
  EXPECT_EQ(SeenX(runner, Fixed::Max()), 2 * (22 - 5));
  EXPECT_EQ(SeenX(runner, -3), 2 * 22);
}

TEST_F(LagCompensationTest, EveryLagUpToTheLimitIsBlendedAtEveryTurnOfTheRing) {
  RunTicks(world, 6);
  for (int tick = 6; tick < 20; ++tick, RunTicks(world, 1)) {
    for (Fixed lag = 0; lag <= 5; lag += 0.25_fx) ASSERT_EQ(SeenX(runner, lag), 2 * (tick - lag));
  }
}

TEST_F(LagCompensationTest, AWorldFromAnImageAndOneThatRewoundAgree) {
  RunTicks(world, 20);
  World loaded = Reloaded(world, {.role = WorldOptions::Role::kClient, .chunk_shift = 0});
  World rewound(world.state());
  RunTicks(rewound, 4);
  rewound.Restore(world.state());
  for (World* peer : {&world, &loaded, &rewound}) {
    Step(*peer, Shot(33, 4.5_fx));
    EXPECT_EQ(WorldView(peer->state()).Find<Wounds>(runner)->count, 1);
    EXPECT_EQ(peer->state().Hash(), world.state().Hash());
  }
}

TEST_F(LagCompensationTest, NothingIsSmearedAcrossATeleport) {
  RunTicks(world, 10);
  edit().Edit<Position>(runner).value.x = 500;
  RunTicks(world, 2);
  EXPECT_EQ(SeenX(runner, 2.5_fx), 19);
  EXPECT_EQ(SeenX(runner, 1.25_fx), 20);
  EXPECT_EQ(SeenX(runner, 1), 502);
  edit().Edit<LagCompensated>(runner).teleport_speed = 10'000;
  EXPECT_EQ(SeenX(runner, 1.5_fx), 261);
}

TEST_F(LagCompensationTest, WhatWasSpawnedAfterThePlayersViewWasNotThere) {
  RunTicks(world, 10);
  edit().Despawn(runner);
  const Entity late = SpawnRunner();  // In the runner's slot.
  EXPECT_FALSE(Hits(late, 0, 2));
  EXPECT_FALSE(Seen(1.5_fx).WasThere(late));
  EXPECT_FALSE(Seen(1.5_fx).Find<Wounds>(late));
  EXPECT_FALSE(Seen(1.5_fx).WasThere(runner));
  EXPECT_EQ(SeenX(late, 0.5_fx), 2);  // As on a client, it waits where it first was.
}

TEST_F(LagCompensationTest, WhatIsNotOptedInOrIsPredictedByThePlayerIsSeenAtThePresent) {
  const Entity plain = edit().Spawn(Position(), Velocity{{20, 0, 0}});
  const Entity ball = SpawnRunner({.mode = GhostMode::kPredicted});
  const Entity own = SpawnRunner({.mode = GhostMode::kOwnerPredicted});
  const Entity other = SpawnRunner({.mode = GhostMode::kOwnerPredicted});
  edit().Add(own, GhostOwner{kShooter});
  edit().Add(other, GhostOwner{2});
  RunTicks(world, 10);
  for (const Entity entity : {plain, ball, own}) EXPECT_EQ(SeenX(entity, 3), 20);
  EXPECT_EQ(SeenX(other, 3), 14);
}

TEST_F(LagCompensationTest, AGamesOwnFieldsAreRewoundAndBlendedAsTheirSpecSays) {
  RunTicks(world, 1);
  edit().Add(runner, Guard{.reach = 1, .stance = 1, .untracked = 1, .angle = Angle::Degrees(-45)});
  RunTicks(world, 1);
  edit().Add(runner, Guard{.reach = 3, .stance = 2, .untracked = 2, .angle = Angle::Degrees(45)});
  RunTicks(world, 1);
  edit().Add(runner, Guard{.stance = 3, .untracked = 3});
  RunTicks(world, 1);
  edit().SetEnabled<Guard>(runner, false);
  RunTicks(world, 1);

  EXPECT_FALSE(Seen(3.5_fx).Find<Guard>(runner));
  const Guard between = Seen(2.5_fx).Find<Guard>(runner).value();
  EXPECT_EQ(between.reach, Fixed(2));
  EXPECT_EQ(between.stance, 1);
  EXPECT_EQ(between.untracked, 3);
  EXPECT_EQ(between.angle, Angle());
  EXPECT_EQ(Seen(1.5_fx).Find<Guard>(runner)->reach, Fixed(3));
  EXPECT_EQ(Seen(0.5_fx).Find<Guard>(runner)->stance, 3);
  EXPECT_FALSE(Seen(0).Find<Guard>(runner));
}

TEST_F(LagCompensationTest, RadiusQueriesSeeEachPlayersOwnPast) {
  Join(world, 2);
  RunTicks(world, 10);
  Seen(4);
  SpatialIndex<With<Wounds>> index;
  EXPECT_THAT(index.SeenBy(edit(), kShooter).Within({12, 1, 0}, 1), ElementsAre(SpatialHit{runner, 1}));
  EXPECT_THAT(index.SeenBy(edit(), kShooter).Overlapping({12, 1, 0}, 0.75_fx),
              ElementsAre(SpatialHit{runner, 1}));
  EXPECT_TRUE(index.SeenBy(edit(), 2).Within({12, 1, 0}, 1).empty());
  EXPECT_EQ(index.In(edit()).Nearest({12, 0, 0})->distance, 8);
}

TEST_F(LagCompensationTest, AGhostClientGetsNoHistoryAndPredictsWithThePresent) {
  RunTicks(world, 10);
  Seen(3);
  GhostClient client(world, kShooter);
  const WorldView mirror = client.Sync();
  ASSERT_TRUE(mirror.IsAlive(runner));
  EXPECT_FALSE(mirror.Has<LagHistory>(runner));
  world = World(mirror.state(), {.role = WorldOptions::Role::kPredictor});
  EXPECT_TRUE(Hits(runner, 20, 0));
  EXPECT_TRUE(Hits(runner, 22, 3));
}

TEST_F(LagCompensationTest, TheHistoryKeepsItsSizeAllocatesNothingAndGoesWithTheOptIn) {
  RunTicks(world, 3);
  const size_t size = edit().Items<LagHistory>(runner).size();
  EXPECT_EQ(CountAllocations([this] { RunTicks(world, 100); }), 0u);
  EXPECT_EQ(edit().Items<LagHistory>(runner).size(), size);
  edit().Remove<LagCompensated>(runner);
  RunTicks(world, 1);
  EXPECT_FALSE(edit().Has<LagHistory>(runner));
}

TEST_F(LagCompensationTest, AWorldWithNoLimitKeepsNoHistory) {
  world = MakeRange(TimeSpan());
  runner = SpawnRunner();
  RunTicks(world, 10);
  EXPECT_FALSE(edit().Has<LagHistory>(runner));
  EXPECT_EQ(SeenX(runner, 3), 20);
}

TEST_F(LagCompensationTest, AHistoryFromAGameThatTrackedOtherFieldsIsStartedAgain) {
  RunTicks(world, 10);
  const auto changed = [](GameBuilder& game) {
    game.Add<Trigger, Wounds, Guard, GunSystem>();
    game.Extension<LagCompensation>().Track(&Guard::reach, &Guard::untracked, &Guard::angle);
  };
  world = World(*ReadImage(*BuildGame(changed), WriteImage(world.state())));
  EXPECT_EQ(SeenX(runner, 3), 20);
  RunTicks(world, 4);
  EXPECT_EQ(SeenX(runner, 3), 22);
}

TEST(LagCompensationSetUp, ATrackedComponentMustBeInTheGame) {
  const auto game =
      BuildGame([](GameBuilder& builder) { builder.Extension<LagCompensation>().Track<Guard>(); });
  EXPECT_TRUE(IsError(game.status(), ErrorCode::kInvalidArgument, "tracks Guard, which was not added"));
}

}  // namespace
}  // namespace tactus::test
