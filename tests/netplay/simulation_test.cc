// Lockstep and rollback clients: what they show, and when.
#include <map>

#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using SimulationTest = NetplayTest;
using skirmish::BodyOf;

TEST_F(SimulationTest, ConstantMispredictionOfSpawnsRaisesNoAlarmAndLeavesNoTrace) {
  Start();
  Player& lockstep = Wander(Join(1, kLockstep), 1);
  Player& rollback = Wander(Join(2, kRollback), 3);
  Player& spectator = server_->Join({.mode = kRollback});
  Wander(Join(3, kGhost), 2);
  Run(seconds(20));
  ExpectInStep({&lockstep, &rollback, &spectator});
  EXPECT_EQ(lockstep->stats().rollbacks, 0);
  EXPECT_GT(rollback->stats().rollbacks, 400);
  EXPECT_GT(rollback->stats().hash_checks, 55);
  EXPECT_EQ(rollback->stats().full_states, 1);
  EXPECT_EQ(server_->Describe().desync_count, 0);
  EXPECT_LT(rollback->stats().substituted_inputs, 25);
}

TEST_F(SimulationTest, APlayerAloneNeverRewindsAndSeesItsInputAtOnce) {
  Start();
  Player& player =
      server_->Join({.player = 1, .mode = kRollback, .simulation = {.max_input_delay = {}}}, kSteadyNetwork);
  Run(seconds(3));
  Move(*player.client, {1, 0, 0});
  Run(milliseconds(50));
  EXPECT_GT(player->world()->Position(*BodyOf(*player->world(), 1)).x, 0);
  EXPECT_EQ(OfBody<Position>(1).value.x, 0);
  Wander(player, 1);
  ASSERT_TRUE(player->SendCommand(skirmish::Say{"hello"}).ok());
  Run(seconds(35));
  EXPECT_EQ(player->stats().rollbacks, 0);
  EXPECT_EQ(player->stats().input_delay, 0);
  // Half the round trip, and a small margin.
  EXPECT_THAT(player->world()->tick() - tick(), ::testing::AllOf(::testing::Ge(3), ::testing::Le(5)));
}

TEST_F(SimulationTest, ALockstepClientsDelayFollowsItsLatencyAndItsTicksComeEvenly) {
  Start();
  Player& near = Wander(Join(1, kLockstep, {.simulated = {milliseconds(10)}}));
  Player& far = Wander(Join(2, kLockstep, {.simulated = {milliseconds(400), milliseconds(60)}}));
  Run(seconds(5));
  std::map<int64_t, int> ticks_in_a_frame;
  far.play = [&, last = far->world()->tick()](Client& client) mutable {
    ++ticks_in_a_frame[client.world()->tick() - std::exchange(last, client.world()->tick())];
  };
  const uint64_t substituted = far->stats().substituted_inputs;
  Run(seconds(20));
  EXPECT_LE(near->stats().input_delay, 4);
  EXPECT_GE(far->stats().input_delay, 13);
  EXPECT_LE(far->stats().input_delay, 19);
  EXPECT_LE(far->stats().substituted_inputs - substituted, 6);
  EXPECT_EQ(ticks_in_a_frame.rbegin()->first, 1);
}

TEST_F(SimulationTest, ARollbackClientStallsAtItsWindow) {
  Start();
  Player& player = server_->Join({.player = 1, .mode = kRollback, .simulation = {.max_rollback = 3}});
  player.play = [](Client& client) {
    EXPECT_LE(client.world()->tick() - client.confirmed_world()->tick(), 3);
  };
  Run(seconds(3));
  EXPECT_GT(player->stats().stalls, 100);
  EXPECT_GT(player->stats().input_delay, 1);
  ExpectInStep({&player});
}

TEST_F(SimulationTest, EachEventIsNewOnceAndThenConfirmedOrCancelled) {
  Start();
  Player& watcher = Join(1, kRollback, kSteadyNetwork);
  Player& runner = Join(2, kLockstep, kSteadyNetwork);
  Player& ghost = Join(3, kGhost, kSteadyNetwork);
  Wander(Join(4, kRollback), 1);
  Run(seconds(2));
  // It passes x = 10 and stops just short of 20, which the watcher cannot know in time.
  runner.play = [](Client& client) {
    const Fixed x = client.world()->Position(*BodyOf(*client.world(), 2)).x;
    Move(client, {x < 18.4_fx ? 1 : 0, 0, 0});
  };
  Move(*ghost.client, {0.5_fx, 0, 0});
  Run(seconds(6));
  ASSERT_LT(OfBody<Position>(2).value.x, 20);

  const auto heard = [](const Player& player, PlayerId of) {
    std::vector<std::tuple<int64_t, EventStatus, bool>> story;
    for (const ClientEvent& event : player.events) {
      const auto crossed = EventAs<skirmish::Crossed>(event);
      if (crossed && crossed->player == of) story.emplace_back(crossed->line, event.status, event.is_new);
    }
    return story;
  };
  using enum EventStatus;
  using Heard = std::tuple<int64_t, EventStatus, bool>;
  EXPECT_THAT(heard(watcher, 2), ElementsAre(Heard{1, kPredicted, true}, Heard{1, kConfirmed, false},
                                             Heard{2, kPredicted, true}, Heard{2, kCancelled, false}));
  EXPECT_THAT(heard(runner, 2), ElementsAre(Heard{1, kConfirmed, true}));
  EXPECT_THAT(heard(ghost, 2), ElementsAre(Heard{1, kConfirmed, true}));
  EXPECT_THAT(heard(ghost, 3), ElementsAre(Heard{1, kPredicted, true}, Heard{1, kConfirmed, false}));
}

TEST_F(SimulationTest, AGhostClientAtASteadyLatencyIsNeverCorrected) {
  Start();
  Player& player = Join(1, kGhost, kSteadyNetwork);
  Run(seconds(3));
  Move(*player.client, {1, 0, 0});
  Run(milliseconds(50));
  EXPECT_GT(player->world()->Position(*BodyOf(*player->world(), 1)).x, 0);
  Wander(player, 2);
  Run(seconds(33));
  EXPECT_EQ(player->stats().corrections, 0);
}

TEST_F(SimulationTest, BytesDoNotDependOnTheNumberOfEntities) {
  std::vector<uint64_t> bytes;
  for (const int units : {1, 3000}) {
    Start("{}", units);
    Player& player = Wander(Join(1, kLockstep, kSteadyStream));
    Run(seconds(1));
    const uint64_t before = player->stats().bytes_received;
    Run(seconds(5));
    bytes.push_back(player->stats().bytes_received - before);
  }
  EXPECT_EQ(bytes[0], bytes[1]);
  EXPECT_LT(bytes[0], 150 * 12);
}

TEST_F(SimulationTest, ClientsRecoverFromAFreezeAndKeepUpWithASkewedClock) {
  for (const ClientMode mode : {kLockstep, kRollback}) {
    Start();
    Player& frozen = Wander(Join(1, mode));
    Player& fast = Wander(server_->Join({.player = 2, .mode = mode}, {.simulated = VirtualServer::kInternet},
                                        {.clock_rate = 1010}));
    Player& slow = Wander(server_->Join({.player = 3, .mode = mode}, {.simulated = VirtualServer::kInternet},
                                        {.clock_rate = 990}));
    Run(seconds(2));
    frozen.frozen = true;
    Run(seconds(10));
    frozen.frozen = false;
    Run(seconds(5));
    const auto substituted = [&] {
      return frozen->stats().substituted_inputs + fast->stats().substituted_inputs +
             slow->stats().substituted_inputs;
    };
    const uint64_t before = substituted();
    Run(seconds(30));
    EXPECT_LE(substituted() - before, 9);
    for (const Player* player : {&frozen, &fast, &slow})
      EXPECT_LE(std::abs((*player)->world()->tick() - tick()), 7);
    ExpectInStep({&frozen, &fast, &slow});
  }
}

TEST_F(SimulationTest, AnInputSaysHowFarBehindItsPlayerSaw) {
  Start("{lag_compensation: 400ms}");
  Player& rollback = Wander(Join(1, kRollback));
  Player& lockstep = Wander(Join(2, kLockstep));
  Wander(Join(3, kGhost));
  Wander(Join(4, kGhost, {.simulated = {milliseconds(900)}}));
  Run(seconds(6));
  EXPECT_EQ(rollback->stats().input_delay, 1);
  EXPECT_EQ(OfBody<skirmish::Stride>(1).view_lag, 1);
  EXPECT_LE(Abs(OfBody<skirmish::Stride>(2).view_lag - lockstep->stats().input_delay), 1);
  EXPECT_GT(OfBody<skirmish::Stride>(3).view_lag, 6);
  EXPECT_LT(OfBody<skirmish::Stride>(3).view_lag, 10);
  EXPECT_EQ(OfBody<skirmish::Stride>(4).view_lag, 12);
  ExpectInStep({&lockstep});
}

TEST_F(SimulationTest, ARestoreTakesEveryClientBackAndTheirInputsGoOn) {
  Start();
  Player& lockstep = Join(1, kLockstep);
  Run(seconds(1));
  const WorldState saved = server_->State();
  Player& rollback = Join(2, kRollback);
  Run(seconds(1));
  Move(*rollback.client, {0, 1, 0});
  Run(seconds(5));
  server_->Restore(saved);
  Run(seconds(2));
  EXPECT_LT(rollback->world()->tick(), 100);
  EXPECT_GT(OfBody<Position>(2).value.y, 9);
  ExpectInStep({&lockstep, &rollback});
  EXPECT_EQ(server_->Describe().desync_count, 0);
}

}  // namespace
}  // namespace tactus::testing
