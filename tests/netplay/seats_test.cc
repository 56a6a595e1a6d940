// Joining, leaving, resuming, pacing and the life of a match.
#include <map>
#include <set>

#include "sim/netplay/identity.h"
#include "sim/systems/builtins.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using SeatsTest = NetplayTest;
using skirmish::BodyOf;
using skirmish::Say;

TEST_F(SeatsTest, AClientThatJoinsAPausedWorldWaitsAtItsTick) {
  Start();
  Run(seconds(1));
  server_->SetPaused(true);
  Player& rollback = Join(1, kRollback);
  Player& lockstep = Join(2, kLockstep);
  Run(seconds(2));
  EXPECT_EQ(rollback->world()->tick(), 30);
  EXPECT_EQ(lockstep->world()->state().Hash(), server_->Describe().hash);

  Move(*rollback.client, {1, 0, 0});
  ASSERT_TRUE(lockstep->SendCommand(Say{"still here"}).ok());
  Run(seconds(1));
  EXPECT_EQ(LinesSaid(), 1);
  server_->Ask([](WorldRunner& runner) { runner.Step({90, [] { return false; }, [](auto&&...) {}}); });
  EXPECT_EQ(OfBody<skirmish::Stride>(1).moving_ticks, 90);
  server_->SetPaused(false);
  Run(seconds(2));
  EXPECT_EQ(OfBody<skirmish::Stride>(1).moving_ticks, tick() - 30);
  ExpectInStep({&rollback, &lockstep});
}

TEST_F(SeatsTest, ANewStreamTakesOverFromAStalledOneWithNoLeave) {
  for (const ClientMode mode : {kGhost, kLockstep, kRollback}) {
    Start();
    Player& player = Wander(Join(1, mode));
    Run(seconds(2));
    const Entity body = *BodyOf(*player->world(), 1);
    Pipe& first = player.pipe();
    first.Stall();
    Run(seconds(8));
    ASSERT_EQ(player.pipes.size(), 2);
    first.Break();
    Run(seconds(40));
    EXPECT_EQ(first.status()->code(), absl::StatusCode::kAborted);
    EXPECT_TRUE(player->connected());
    EXPECT_EQ(player->stats().reconnects, 1);
    EXPECT_EQ(BodyOf(*player->world(), 1), body);
    EXPECT_THAT(server_->Log("player"), ::testing::Not(Contains(HasSubstr("left"))));
    EXPECT_EQ(server_->Describe().viewer_count, 1);
    if (mode == kGhost) continue;
    EXPECT_EQ(player->stats().full_states, 1);
    ExpectInStep({&player});
  }
}

TEST_F(SeatsTest, AHeldSeatStandsStillIsKeptFromOthersAndIsThenGivenUp) {
  Start("{hold_seat: 6s, input_timeout: 1s}");
  Player& player = Join(1, kRollback);
  Run(seconds(1));
  Move(*player.client, {1, 0, 0});
  Run(seconds(1));
  player.frozen = true;
  player.pipe().Break();
  Run(seconds(2));
  EXPECT_EQ(OfBody<Velocity>(1).value, Vec3());
  EXPECT_FALSE(server_->Describe().players.at(0).mode);
  Player& rival = Join(1, kRollback);
  Run(seconds(1));
  EXPECT_EQ(rival.status.code(), absl::StatusCode::kAlreadyExists);

  player.frozen = false;
  Run(seconds(2));
  EXPECT_GT(OfBody<Velocity>(1).value.x, 0);

  player.frozen = true;
  player.pipe().Break();
  Run(seconds(7));
  EXPECT_THAT(server_->Describe().players, IsEmpty());
  player.frozen = false;
  Run(seconds(1));
  EXPECT_EQ(player.status, absl::NotFoundError("the seat of player 1 is no longer held"));
}

TEST_F(SeatsTest, ASilentClientIsDroppedAndOneThatCannotGetBackGivesUp) {
  Start("{hold_seat: 5s}");
  Player& player = Join(1, kLockstep, {.simulated = VirtualServer::kInternet, .reconnect_for = seconds(5)});
  Run(seconds(1));
  Pipe& pipe = player.pipe();
  pipe.Deafen();
  player.frozen = player.offline = true;
  Run(seconds(16));
  EXPECT_THAT(pipe.status().value().message(), HasSubstr("sent nothing"));
  player.frozen = false;
  Run(seconds(3));
  EXPECT_FALSE(player->connected());
  EXPECT_EQ(player.status, absl::OkStatus());
  Run(seconds(4));
  EXPECT_EQ(player.status.code(), absl::StatusCode::kUnavailable);
}

TEST_F(SeatsTest, EveryoneSeesAPlayerLeaveInTheSameTickWhereverItsInputsWere) {
  Start("{hold_seat: 0s}");
  std::map<PlayerId, std::set<int64_t>> leave_ticks;
  std::vector<const Player*> stayers = {&Join(1, kLockstep), &Join(2, kLockstep, {})};
  server_->each_frame = [&, seated = std::set<std::pair<const Player*, PlayerId>>()]() mutable {
    for (const Player* stayer : stayers) {
      for (PlayerId id = 3; id <= 5 && (*stayer)->world(); ++id) {
        if ((*stayer)->world()->HasSeat(id))
          seated.insert({stayer, id});
        else if (seated.erase({stayer, id}) != 0)
          leave_ticks[id].insert((*stayer)->world()->tick());
      }
    }
  };
  Player& ahead = Wander(Join(3, kRollback, {}));
  Player& level = Wander(Join(4, kRollback));
  Player& behind = Wander(Join(5, kRollback));
  Run(seconds(3));
  behind.frozen = true;
  Run(milliseconds(500));
  level.frozen = true;
  Run(milliseconds(50));
  for (Player* player : {&ahead, &level, &behind}) player->pipe().Break();
  Run(seconds(1));
  for (PlayerId id = 3; id <= 5; ++id) EXPECT_EQ(leave_ticks[id].size(), 1) << id;
  ExpectInStep({stayers[0], stayers[1]});
}

TEST_F(SeatsTest, CommandsAreAppliedExactlyOnceWhateverIsLost) {
  for (const ClientMode mode : {kGhost, kLockstep, kRollback}) {
    Start();
    Player& player = Join(1, mode);
    Run(seconds(1));
    Random random(5);
    int64_t accepted = 0;
    std::vector<bool> expected;
    for (int i = 0; i < 300; ++i) {
      expected.push_back(random.IntBetween(0, 4) != 0);
      accepted += expected.back() ? 1 : 0;
      ASSERT_TRUE(player->SendCommand(Say{expected.back() ? "hi" : ""}).ok());
      if (i % 40 == 10) player.pipe().Deafen();
      if (i % 20 == 19) player.pipe().Break();
      Run(milliseconds(random.IntBetween(0, 100)));
    }
    Run(seconds(3));
    EXPECT_EQ(LinesSaid(), accepted);
    ASSERT_EQ(player.outcomes.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_EQ(player.outcomes[i].sequence, i + 1);
      EXPECT_EQ(player.outcomes[i].status.message(), expected[i] ? "" : "say something");
    }
  }
}

TEST_F(SeatsTest, AnOrderToTwoHundredUnitsAndALastWordBothArrive) {
  Start("{}", 200);
  Player& general = Join(1, kRollback);
  Player& other = Join(2, kLockstep);
  Run(seconds(1));
  skirmish::Order order{.to = {7, 7, 0}};
  for (uint64_t id = 1; id <= 200; ++id) ASSERT_TRUE(order.units.Append(Entity::FromId(id)));
  ASSERT_TRUE(general->SendCommand(order).ok());
  for (size_t i = 1; i < netplay::kMaxOpenCommands; ++i) ASSERT_TRUE(general->SendCommand(Say{"bye"}).ok());
  EXPECT_EQ(general->SendCommand(Say{"bye"}).status().code(), absl::StatusCode::kResourceExhausted);
  server_->Remove(general);
  Run(seconds(1));
  EXPECT_EQ(other->world()->Position(Entity::FromId(200)), order.to);
  EXPECT_EQ(LinesSaid(), netplay::kMaxOpenCommands - 1);
  EXPECT_FALSE(other->world()->HasSeat(1));
}

TEST_F(SeatsTest, PlayersKeepTheirSeatsAndCommandsThroughARestart) {
  Start();
  Player& rollback = Wander(Join(1, kRollback));
  Player& ghost = Join(2, kGhost);
  Run(seconds(2));
  const Entity body = *BodyOf(*ghost->world(), 2);
  ghost.pipe().Deafen();
  ASSERT_TRUE(ghost->SendCommand(Say{"once"}).ok());
  Run(milliseconds(400));
  server_->Restart();
  Run(seconds(3));
  EXPECT_EQ(LinesSaid(), 1);
  EXPECT_THAT(ghost.outcomes.at(0).status.message(), HasSubstr("its outcome is not known"));
  EXPECT_EQ(BodyOf(*ghost->world(), 2), body);
  ExpectInStep({&rollback});
}

// The restarted server knows only a history that lacks the command.
class ForgottenCommandTest : public NetplayTest {
 protected:
  void SetUp() override {
    Start();
    player_ = &Join(1, kGhost, kSteadyNetwork);
    Run(seconds(1));
    const WorldState without_it = server_->State();
    player_->pipe().Deafen();
    ASSERT_TRUE((*player_)->SendCommand(Say{"once"}).ok());
    Run(milliseconds(400));
    ASSERT_EQ(LinesSaid(), 1);
    with_it_ = server_->State();
    server_->Restore(without_it);
    server_->Restart();
  }

  void ExpectOnlyANewCommandToRun() {
    ASSERT_TRUE((*player_)->SendCommand(Say{"new"}).ok());
    Run(seconds(3));
    EXPECT_EQ(LinesSaid(), 2);
    ASSERT_EQ(player_->outcomes.size(), 2);
    EXPECT_EQ(player_->outcomes[0].status.code(), ErrorCode::kDataLoss);
    EXPECT_TRUE(player_->outcomes[1].status.ok());
  }

  Player* player_ = nullptr;
  std::optional<WorldState> with_it_;
};

TEST_F(ForgottenCommandTest, ItIsAppliedToTheHistoryThatLacksIt) {
  Run(seconds(3));
  EXPECT_EQ(LinesSaid(), 1);
  EXPECT_TRUE(player_->outcomes.at(0).status.ok());
}

TEST_F(ForgottenCommandTest, ItIsNotAppliedAgainToASaveRestoredWhileTheSeatIsHeld) {
  player_->offline = true;
  server_->Restore(*with_it_);
  Run(seconds(1));
  player_->offline = false;
  ExpectOnlyANewCommandToRun();
}

TEST_F(ForgottenCommandTest, ItIsNotAppliedAgainToASaveRestoredJustAfterItsPlayerIsBack) {
  for (int waited = 0; !::testing::Value(server_->Log("player"), Contains("player 1 is back")); ++waited) {
    ASSERT_LT(waited, 300);
    Run(milliseconds(10));
  }
  server_->Restore(*with_it_);
  ExpectOnlyANewCommandToRun();
}

TEST_F(SeatsTest, AStrictWorldWaitsForEveryInputUntilItsTimeOut) {
  Start("{pacing: strict, input_timeout: 2s}");
  Player& steady = Wander(Join(1, kRollback));
  Player& shaky = Wander(Join(2, kLockstep, {.simulated = {milliseconds(300), milliseconds(250)}}));
  Join(3, kGhost);
  Run(seconds(4));
  int64_t before = tick();
  Run(seconds(10));
  EXPECT_GE(tick() - before, 290);

  shaky.frozen = true;
  Run(milliseconds(500));
  before = tick();
  Run(seconds(1));
  EXPECT_EQ(tick(), before);
  shaky.frozen = false;
  Run(seconds(5));
  EXPECT_GT(tick(), before + 100);
  EXPECT_EQ(steady->stats().substituted_inputs + shaky->stats().substituted_inputs, 0);

  shaky.frozen = true;
  before = tick();
  Run(seconds(6));
  EXPECT_GT(tick(), before + 90);
  EXPECT_LT(tick(), before + 135);
  EXPECT_THAT(server_->Log("player"), Contains("the world goes on without the input of player 2"));
  shaky.frozen = false;
  Run(seconds(4));
  const uint64_t substituted = shaky->stats().substituted_inputs;
  Run(seconds(10));
  EXPECT_EQ(shaky->stats().substituted_inputs, substituted);
  ExpectInStep({&steady, &shaky});
}

TEST_F(SeatsTest, AnEndedMatchStopsForGoodAndHasItsResult) {
  Start();
  Player& winner = Join(7, kRollback);
  Run(seconds(1));
  ASSERT_TRUE(winner->SendCommand(Say{"gg"}).ok());
  Run(seconds(1));
  const WorldInfo ended = server_->Describe();
  EXPECT_EQ(ended.state, RunState::kEnded);
  EXPECT_EQ(ended.result.winner, 7);
  ASSERT_TRUE(winner->SendCommand(Say{"rematch?"}).ok());
  Run(seconds(1));
  EXPECT_EQ(winner.outcomes.at(1).status.message(), "the match has ended");
  EXPECT_EQ(winner->world()->state().Hash(), ended.hash);
  EXPECT_THAT(server_->Ask([](WorldRunner& runner) { return runner.SetPaused(false); }).message(),
              HasSubstr("has ended"));
}

TEST_F(SeatsTest, AnEmptyWorldStandsStillAndThenExpires) {
  Start("{pause_when_empty: true, expire_after: 20s}");
  Player& spectator = server_->Join({.mode = kLockstep});
  Run(seconds(15));
  EXPECT_EQ(tick(), 0);
  EXPECT_EQ(server_->Describe().state, RunState::kIdle);
  Player& player = Join(1, kRollback);
  Run(seconds(10));
  server_->Remove(player);
  Run(seconds(19));
  EXPECT_NEAR(tick(), 300, 5);
  EXPECT_EQ(spectator->world()->state().Hash(), server_->Describe().hash);
  EXPECT_FALSE(server_->expired());
  Run(seconds(2));
  EXPECT_TRUE(server_->expired());
}

TEST_F(SeatsTest, EachRefusalNamesItsCause) {
  Start("{modes: [ghost, lockstep], max_players: 1}");
  const auto refusal = [&](const ClientOptions& options) {
    const Player& player = server_->Join(options);
    Run(seconds(1));
    return std::string(player.status.message());
  };
  EXPECT_EQ(refusal({.mode = kRollback}), "this world does not allow rollback clients");
  EXPECT_THAT(refusal({.content_hash = 1}), HasSubstr("not those that the client expects"));
  EXPECT_THAT(refusal({.resume_token = "short"}), HasSubstr("16 to 64 bytes"));
  EXPECT_EQ(refusal({.player = 1, .content_hash = *netplay::ContentHash(server_->State().content())}), "");
  EXPECT_EQ(refusal({.player = 2}), "all 1 seats are taken");

  server_.emplace(TestScene(1));
  EXPECT_THAT(refusal({.mode = kLockstep}), HasSubstr("server-only"));
  server_.emplace(Scene{*Content::Create(*BuildGame(), {})});
  EXPECT_EQ(
      refusal({.mode = kLockstep, .game = *BuildGame([](GameBuilder& game) { game.SetName("tactus", 2); })}),
      "the client has 'tactus' version 2 on rules 2, and the server has 'tactus' version 1 on rules 2; build "
      "both from the same game");
}

TEST_F(SeatsTest, AClientThatFallsTooFarBehindGetsAFullStateInstead) {
  Start();
  Player& player = Join(1, kLockstep, {.reconnect = false});
  Run(seconds(1));
  server_->SetPaused(true);
  player.frozen = true;
  server_->Ask([](WorldRunner& runner) { runner.Step({20'000, [] { return false; }, [](auto&&...) {}}); });
  player.frozen = false;
  server_->SetPaused(false);
  Run(seconds(2));
  EXPECT_EQ(player->stats().full_states, 2);
  EXPECT_LT(player->stats().hash_checks, 100);
  ExpectInStep({&player});
}

}  // namespace
}  // namespace tactus::testing
