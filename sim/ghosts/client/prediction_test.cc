#include <map>

#include "sim/ghosts/client/test_shooter.h"

namespace tactus::test::shooter {
namespace {

using PredictionTest = ShooterTest;
using Reason = GhostAppearance::Reason;

TEST_F(PredictionTest, AnInputShowsAtOnceAndSnapshotsThatAgreeRunNothingAgain) {
  const PredictionStats before = link_->stats();
  link_->Hold(Pad{.move = 1});
  for (int tick = 1; tick <= 50; ++tick) {
    link_->Tick();
    ASSERT_EQ(X(hero_), tick);
  }
  EXPECT_EQ(link_->truth().Position(hero_).x, 47);
  EXPECT_EQ(link_->stats().simulated_ticks - before.simulated_ticks, 50);
  EXPECT_EQ(link_->stats().resimulated_ticks, 0);
}

TEST_F(PredictionTest, AThousandVariedInputsAtASteadyLatencyNeedNoCorrection) {
  for (const int64_t interval : {1, 3}) {
    Start({.lead = 1 + interval, .delay = 4, .snapshot_interval = interval});
    Random random(1);
    std::map<int64_t, std::pair<Fixed, size_t>> shown;
    for (int i = 0; i < 1000; ++i) {
      link_->Hold(Pad{random.Between(-1, 1), static_cast<int32_t>(random.Below(4)),
                      static_cast<int32_t>(random.IntBetween(1, 20))});
      link_->Tick();
      ASSERT_EQ(link_->client->DisplayPosition(hero_).x, X(hero_));
      shown[link_->predicted_tick()] = {X(hero_), Darts().size()};
      const auto then = shown.find(link_->truth().tick());
      if (then == shown.end()) continue;
      ASSERT_EQ(then->second,
                std::pair(link_->truth().Position(hero_).x, link_->truth().Count<With<Dart>>()));
    }
    EXPECT_EQ(link_->stats().corrections, 0);
    EXPECT_EQ(link_->stats().unconfirmed_spawns, 0);
    EXPECT_GT(link_->stats().local_spawns, 300);
    EXPECT_EQ(Count(Reason::kSpawned), link_->stats().local_spawns);
  }
}

TEST_F(PredictionTest, ACorrectionIsExactInTheStateAndSpreadOverTimeForDisplay) {
  Start({.client = {.player = kPlayer, .smoothing_time = TimeSpan::Milliseconds(100)}});
  link_->edit().Edit<Position>(hero_).value.x = 3;
  link_->Run(4);
  for (const int drawn : {0, 1, 2, 3, 3}) {
    EXPECT_EQ(X(hero_), 3);
    EXPECT_LT(Abs(link_->client->DisplayPosition(hero_).x - drawn), Fixed::Ratio(1, 1000));
    link_->Tick();
  }
  EXPECT_EQ(link_->stats().corrections, 1);
  EXPECT_EQ(link_->stats().resimulated_ticks, 5);
}

TEST_F(PredictionTest, ACorrectionPastTheSnapDistanceIsNotSmoothed) {
  link_->edit().Edit<Position>(hero_).value.x = 5;
  link_->Run(4);
  EXPECT_EQ(link_->client->DisplayPosition(hero_).x, 5);
}

TEST_F(PredictionTest, AFrameBetweenTicksDrawsPartOfTheLastStep) {
  Tap({.move = 2});
  ASSERT_TRUE(
      IsOk(link_->client->Advance({link_->shown().tick(), link_->predicted_tick(), Fixed::Ratio(1, 4)})));
  EXPECT_EQ(X(hero_), 2);
  EXPECT_EQ(link_->client->DisplayPosition(hero_).x, Fixed::Ratio(1, 2));
}

TEST_F(PredictionTest, AnInputForATickThatHasRunReplacesTheLaterOnesAndRunsItAgain) {
  link_->Hold(Pad{.move = 1});
  link_->Run(2);
  link_->client->RecordInput(link_->predicted_tick() - 2, {kPlayer, ToValue(Pad{.move = -1}).lanes});
  link_->TickClient();
  EXPECT_EQ(X(hero_), -3);
}

TEST_F(PredictionTest, PredictionWaitsAtTheEndOfItsWindowAndRecovers) {
  Start({.client = {.player = kPlayer, .max_prediction = TimeSpan::Milliseconds(400)}});
  link_->Hold(Pad{.move = 1});
  link_->options.delay = 50;
  link_->Run(40);
  EXPECT_EQ(X(hero_), 9);  // The last snapshot is from 3 ticks before the input, and 12 are predicted.
  link_->options.delay = 3;
  link_->Run(60);
  EXPECT_EQ(X(hero_), 100);
}

TEST_F(PredictionTest, APausedWorldShowsAsTheServerHasIt) {
  link_->Hold(Pad{.move = 1});
  link_->Run(10);
  ASSERT_TRUE(IsOk(link_->server.Step({.advance = false, .commands = {{PauseCommand()}}})));
  link_->Run(4);
  EXPECT_EQ(X(hero_), 8);
  EXPECT_EQ(link_->client->DisplayPosition(hero_).x, 8);
}

TEST_F(PredictionTest, WithNoPredictedGhostNothingIsSimulated) {
  link_->edit().Despawn(hero_);
  SpawnTarget(0);
  Settle();
  const uint64_t before = link_->stats().simulated_ticks;
  link_->Hold(Pad{.move = 1});
  link_->Run(20);
  EXPECT_EQ(link_->stats().simulated_ticks, before);
}

TEST_F(PredictionTest, ADartStopsAtContextWhichIsNeverWrittenBack) {
  const Entity target = SpawnTarget(3);
  Settle();
  Tap({.darts = 1});
  link_->Run(2);
  EXPECT_EQ(Darts().size(), 1);
  link_->Tick();
  EXPECT_THAT(Darts(), IsEmpty());
  EXPECT_EQ(link_->shown().Find<Armor>(target)->hits, 0);
  Settle();
  EXPECT_EQ(link_->shown().Find<Armor>(target)->hits, 1);
  EXPECT_EQ(link_->stats().corrections, 0);
  EXPECT_EQ(Count(Reason::kDestroyed), 1);
}

TEST_F(PredictionTest, ContextOutOfItsRangeIsLeftOut) {
  SpawnTarget(3, 11);
  Settle();
  Tap({.darts = 1});
  link_->Run(3);
  EXPECT_EQ(Darts().size(), 1);
  Settle();
  EXPECT_THAT(Darts(), IsEmpty());
  EXPECT_EQ(link_->stats().corrections, 1);
}

TEST_F(PredictionTest, AGhostThatAPredictedOneNamesIsContextAndIsNotSimulated) {
  const Entity escort = SpawnTarget(500);
  link_->edit().Edit<Velocity>(escort).value.y = 30;
  link_->edit().Edit<Gun>(hero_).escort = escort;
  link_->Run(10);
  // Where the newest snapshot has it.
  EXPECT_EQ(link_->shown().Position(hero_).y, 7);
  EXPECT_EQ(link_->stats().failures, 0);
}

TEST_F(PredictionTest, ASystemThatFailsIsCutShortAndTheRestIsStillPredicted) {
  link_->edit().Edit<Gun>(hero_).escort = link_->edit().Spawn(Armor());  // No ghost, so the client lacks it.
  link_->edit().Add(hero_, Velocity{{30, 0, 0}});
  link_->Run(10);
  EXPECT_EQ(X(hero_), 13);
  EXPECT_GT(link_->stats().failures, 0);
  EXPECT_TRUE(IsError(link_->client->prediction_failure(), ErrorCode::kFailedPrecondition, "in Hero"));
}

TEST_F(PredictionTest, GhostsThatTheBudgetHoldsBackArePredictedFromTheirOlderValues) {
  Start({.stream = {.player = kPlayer, .max_snapshot_bytes = 64}});
  std::vector<Entity> drifters(40);
  Random random(1);
  for (Entity& drifter : drifters) {
    drifter = link_->edit().Spawn(Position(), Velocity{{random.Between(1, 100), random.Between(1, 100), 0}},
                                  Ghost{.mode = GhostMode::kPredicted});
  }
  link_->Run(100);
  std::vector<Vec3> predicted;
  int held = 0;
  for (const Entity drifter : drifters) {
    predicted.push_back(link_->shown().Position(drifter));
    held += link_->client->PredictedValuesTick(drifter) < link_->truth().tick() - 3 ? 1 : 0;
  }
  link_->Run(3);
  for (size_t i = 0; i < drifters.size(); ++i) EXPECT_EQ(predicted[i], link_->truth().Position(drifters[i]));
  EXPECT_GT(held, 10);
  EXPECT_EQ(link_->stats().corrections, 0);
}

TEST_F(PredictionTest, AClientSwitchesAGhostsModeBothWaysWithABlend) {
  link_->Hold(Pad{.move = 1});
  link_->Run(20);
  Fixed drawn = X(hero_);
  for (const bool predicted : {false, true}) {
    link_->client->SetPredicted(hero_, predicted);
    for (int i = 0; i < 12; ++i) {
      link_->Tick();
      EXPECT_EQ(X(hero_), link_->truth().Position(hero_).x + (predicted ? 3 : -4));
      const Fixed x = link_->client->DisplayPosition(hero_).x;
      EXPECT_LT(Abs(x - std::exchange(drawn, x)), 2);
    }
    EXPECT_EQ(drawn, X(hero_));
    EXPECT_EQ(link_->client->PredictedValuesTick(hero_).has_value(), predicted);
  }
  EXPECT_THAT(link_->appearances, IsEmpty());
  EXPECT_EQ(link_->stats().corrections, 0);
}

TEST_F(PredictionTest, AGhostThatTheServerSendsInterpolatedCannotBePredicted) {
  const Entity target = SpawnTarget(0);
  Settle();
  link_->client->SetPredicted(target, true);
  link_->client->SetPredicted(Entity(kLocalDomain, 1, 0), true);
  link_->Tick();
  EXPECT_EQ(link_->client->PredictedValuesTick(target), std::nullopt);
}

TEST_F(PredictionTest, AnEventIsPredictedUntilASnapshotReachesItsTick) {
  Tap({.darts = 1});
  const int64_t tick = link_->predicted_tick();
  for (int i = 0; i < 6; ++i, link_->Tick()) {
    ASSERT_EQ(link_->client->predicted_events().size(), 1);
    const PredictedEvent& event = link_->client->predicted_events()[0];
    EXPECT_EQ(event.tick, tick);
    EXPECT_EQ(event.recipient, kPlayer);
    EXPECT_EQ(event.value, ToValue(FiredEvent{Darts().at(0)}));
  }
  EXPECT_TRUE(link_->client->predicted_events().empty());
}

TEST_F(PredictionTest, ACycleOfParentsFromTheServerIsCutBeforeAnySystemFollowsIt) {
  link_->edit().Add(hero_, Parent{hero_});
  link_->Run(10);
  EXPECT_EQ(link_->shown().ParentOf(hero_), Entity());
}

TEST_F(PredictionTest, OptionsOutOfRangeAreRefused) {
  const auto content = link_->server.state().shared_content();
  EXPECT_TRUE(IsError(GhostWorld::Create(content, {.max_prediction = TimeSpan::Seconds(11)}).status(),
                      ErrorCode::kInvalidArgument, "max_prediction"));
  EXPECT_TRUE(IsError(GhostWorld::Create(content, {.snap_distance = -1}).status(),
                      ErrorCode::kInvalidArgument, "snap_distance"));
}

}  // namespace
}  // namespace tactus::test::shooter
