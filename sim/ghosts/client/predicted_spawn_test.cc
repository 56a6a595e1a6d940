#include <set>

#include "sim/ghosts/client/test_shooter.h"

namespace tactus::test::shooter {
namespace {

using PredictedSpawnTest = ShooterTest;
using Reason = GhostAppearance::Reason;

TEST_F(PredictedSpawnTest, ASpawnShowsAtOnceAndLaterTakesTheServersIdWithItsClientOnlyState) {
  Tap({.darts = 1});
  const Entity local = Darts().at(0);
  EXPECT_EQ(local.domain(), kLocalDomain);
  EXPECT_EQ(link_->shown().Find<Gun>(hero_)->last_dart, local);
  for (int tick = 1; tick <= 10; ++tick) {
    link_->Tick();
    ASSERT_EQ(Darts().size(), 1);
    EXPECT_EQ(X(Darts()[0]), tick);
  }
  const Entity dart = *link_->truth().Find<Gun>(hero_)->last_dart;
  EXPECT_THAT(link_->appearances, ElementsAre(GhostAppearance{local, Reason::kSpawned},
                                              GhostAppearance{local, Reason::kRenamedTo, dart},
                                              GhostAppearance{dart, Reason::kRenamedFrom, local}));
  EXPECT_EQ(link_->shown().Find<Trail>(dart)->length, 11);
  EXPECT_EQ(link_->shown().Find<Gun>(hero_)->last_dart, dart);
}

TEST_F(PredictedSpawnTest, RandomStreamsAgreeWithTheServersAndDifferBetweenSpawns) {
  for (int i = 0; i < 5; ++i) SpawnTarget(1000);  // So that the server's ids are not the predictor's.
  Tap({.darts = 3});
  const int64_t luck = link_->shown().Find<Gun>(hero_)->luck;
  const auto spins = [](WorldView world) {
    std::set<int64_t> all;
    world.Each([&](const Dart& dart) { all.insert(dart.spin); });
    return all;
  };
  const std::set<int64_t> predicted = spins(link_->shown());
  Settle();
  EXPECT_EQ(predicted.size(), 3);
  EXPECT_EQ(predicted, spins(link_->truth()));
  EXPECT_EQ(luck, link_->truth().Find<Gun>(hero_)->luck);
  Tap({.darts = 1});
  EXPECT_NE(luck, link_->shown().Find<Gun>(hero_)->luck);
}

TEST_F(PredictedSpawnTest, TheServersSpawnCanArriveBeforeThePredictionReachesIt) {
  link_->Hold(Pad{.darts = 1});
  link_->TickServer();
  link_->Hold(Pad());
  for (int i = 0; i < 8; ++i) link_->TickServer();
  link_->TickClient();
  Settle();
  EXPECT_THAT(link_->appearances, ElementsAre(GhostAppearance{Darts().at(0), Reason::kSpawned}));
  EXPECT_EQ(link_->stats().local_spawns, 0);
}

TEST_F(PredictedSpawnTest, ASpawnThatLivesLessThanASnapshotShowsOnceWhetherOrNotOneCatchesIt) {
  for (int phase = 0; phase < 6; ++phase) {
    Start({.snapshot_interval = 6});
    link_->Run(phase);
    Tap({.darts = 1, .range = 2});
    link_->Run(20);
    EXPECT_EQ(link_->appearances.size(), 2);
    EXPECT_EQ(Count(Reason::kSpawned), 1);
    EXPECT_EQ(Count(Reason::kDestroyed), 1);
    EXPECT_EQ(link_->stats().corrections, 0);
  }
}

TEST_F(PredictedSpawnTest, ASpawnThatTheServerNeverMakesIsRemoved) {
  Tap({.darts = 2});
  link_->edit().Edit<Gun>(hero_).ready_at = 1000;
  EXPECT_EQ(Darts().size(), 2);
  Settle();
  EXPECT_THAT(Darts(), IsEmpty());
  EXPECT_EQ(Count(Reason::kMispredicted), 2);
  EXPECT_EQ(link_->stats().unconfirmed_spawns, 2);
  EXPECT_TRUE(link_->client->predicted_events().empty());
}

TEST_F(PredictedSpawnTest, ALateInputsSpawnHasTheKeyOfTheTickThatItWasMeantForAndShowsOnce) {
  Start({.late_by = 2});
  link_->Hold(Pad{.darts = 1});
  link_->Tick();
  const int64_t meant_for = link_->predicted_tick();
  const Entity local = Darts().at(0);
  link_->Run(3);
  link_->Hold(Pad());
  for (int i = 0; i < 12; ++i, link_->Tick()) ASSERT_EQ(Darts().size(), 1);
  EXPECT_NE(Darts()[0], local);
  EXPECT_EQ(*link_->truth().Find<SpawnKey>(Darts()[0]), (SpawnKey{kPlayer, meant_for, 0}));
  EXPECT_EQ(Count(Reason::kSpawned), 1);
  EXPECT_EQ(Count(Reason::kMispredicted), 0);
}

TEST_F(PredictedSpawnTest, AWronglyPredictedDespawnComesBack) {
  Tap({.darts = 1, .range = 12});
  link_->Run(12);
  EXPECT_THAT(Darts(), IsEmpty());
  const Entity dart = *link_->truth().Find<Gun>(hero_)->last_dart;
  link_->edit().Edit<Dart>(dart).ticks_left = 100;
  link_->Run(4);
  EXPECT_EQ(link_->appearances.back(), (GhostAppearance{dart, Reason::kCameIntoView}));
  EXPECT_EQ(X(dart), 16);
}

TEST_F(PredictedSpawnTest, CommandsSpawnFamiliesEvenWithNoOtherPredictedGhost) {
  link_->edit().Despawn(hero_);
  Settle();
  const uint64_t corrections = link_->stats().corrections;
  link_->Send(ToValue(BuildCommand{4}));
  link_->Send(ToValue(BuildCommand{8}));
  for (int i = 0; i < 12; ++i) {
    link_->Tick();
    std::set<Fixed> towers;
    link_->shown().Each([&](Entity flag, const Parent& parent) {
      EXPECT_EQ(link_->shown().ChildrenOf(parent.entity)[0].entity, flag);
      towers.insert(X(parent.entity));
    });
    ASSERT_THAT(towers, ElementsAre(4, 8));
    ASSERT_EQ(link_->shown().Count<With<Position>>(), 4);
  }
  EXPECT_EQ(Count(Reason::kRenamedFrom), 4);
  EXPECT_EQ(link_->stats().corrections, corrections);
}

TEST_F(PredictedSpawnTest, AResetRemovesLocalGhosts) {
  Tap({.darts = 1});
  link_->client->Reset();
  link_->TickClient();
  EXPECT_EQ(Count(Reason::kReset), 3);  // With the hero and the seat.
  EXPECT_THAT(Darts(), IsEmpty());
}

TEST_F(PredictedSpawnTest, ACopyOfTheClientsStateHasItsLocalGhosts) {
  Tap({.darts = 1});
  const World copy(link_->client->state(), {.role = WorldOptions::Role::kMirror});
  EXPECT_TRUE(WorldView(copy.state()).Has<Trail>(Darts().at(0)));
}

TEST_F(PredictedSpawnTest, AfterAnyMispredictionsTheClientEndsWithTheServersGhostsAndHasReportedEach) {
  for (uint64_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Start({.snapshot_interval = random.IntBetween(1, 4),
           .late_by = random.IntBetween(0, 2),
           .stream = {.player = kPlayer,
                      .max_snapshot_bytes = seed % 3 == 0 ? std::optional<size_t>(64) : std::nullopt}});
    const Entity target = SpawnTarget(5);
    for (int tick = 0; tick < 200; ++tick) {
      link_->Hold(Pad{random.Between(-1, 1), static_cast<int32_t>(random.Below(3)),
                      static_cast<int32_t>(random.IntBetween(1, 20))});
      link_->options.delay = random.IntBetween(0, 6);
      const std::vector<Entity> darts = Darts();
      const uint64_t event = random.Below(30);
      if (event == 0) link_->Send(ToValue(BuildCommand{tick}));
      if (event == 1) link_->edit().Edit<Gun>(hero_).ready_at += 2;
      if (event == 2) link_->edit().Edit<Position>(target).value.x = random.Between(-10, 10);
      if (event == 3) link_->client->SetPredicted(hero_, random.Below(3) != 0);
      if (event == 4 && !darts.empty()) link_->client->SetPredicted(darts[0], false);
      if (event == 5 && !darts.empty()) link_->edit().Despawn(darts[0]);
      event > 25 ? link_->TickServer() : link_->Tick();
    }
    link_->Hold(Pad());
    link_->Run(100);
    std::set<Entity> announced = {hero_};
    for (const GhostAppearance& news : link_->appearances)
      ASSERT_TRUE(news.appeared() ? announced.insert(news.ghost).second : announced.erase(news.ghost) == 1);
    EXPECT_EQ(announced.size(), link_->truth().Count<With<Position>>());
    EXPECT_EQ(announced.size(), link_->shown().Count<With<Position>>());
    for (const Entity ghost : announced) EXPECT_TRUE(link_->truth().IsAlive(ghost));
    EXPECT_LT(Abs(link_->client->DisplayPosition(hero_).x - link_->truth().Position(hero_).x),
              Fixed::Ratio(1, 256));
    EXPECT_EQ(link_->stats().failures, 0);
  }
}

}  // namespace
}  // namespace tactus::test::shooter
