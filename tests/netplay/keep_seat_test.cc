// A player keeps its seat, its body and what it has earned, whatever becomes of its client or the server.
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using skirmish::Say;
using skirmish::Stride;

// Stride::moving_ticks stands for a score: it is on the body, and a new body starts from 0.
class KeepSeatTest : public NetplayTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  void SetUp() override { server_.emplace(skirmish::MakeScene(), VirtualServer::Journal::kOn); }

  // With its own access token, which names the player.
  Player& JoinWithToken(bool reconnect = true) {
    return server_->Join({.mode = GetParam()},
                         {.reconnect = reconnect, .simulated = kSteadyNetwork.simulated}, {.token_for = 1});
  }
  Entity Body() {
    const WorldState state = server_->State();
    return skirmish::BodyOf(WorldView(state), 1).value();
  }
  // It walks, stops and says one line.
  void Score(Player& player) {
    Run(seconds(1));
    ASSERT_EQ(player.status, absl::OkStatus());
    Move(*player.client, {1, 0, 0});
    ASSERT_TRUE(player->SendCommand(Say{"first"}).ok());
    Run(seconds(1));
    Move(*player.client, {});
    Run(seconds(1));
    body_ = Body();
    score_ = OfBody<Stride>(1).moving_ticks;
    ASSERT_GT(score_, 0);
  }
  void AwaitConnected(Player& player) {
    for (int waited = 0; !player->connected(); ++waited) {
      ASSERT_LT(waited, 150) << player.status;
      Run(milliseconds(10));
    }
    Run(milliseconds(50));
  }
  // A key press takes one way of the round trip and the clock's margins, which is about 200 ms.
  void ExpectToPlayOn(Player& player) {
    AwaitConnected(player);
    EXPECT_EQ(Body(), body_);
    EXPECT_EQ(OfBody<Stride>(1).moving_ticks, score_);
    const int64_t lines = LinesSaid();
    Move(*player.client, {0, 1, 0});
    const absl::StatusOr<uint64_t> sequence = player->SendCommand(Say{"again"});
    Run(milliseconds(300));
    EXPECT_GT(OfBody<Stride>(1).moving_ticks, score_);
    Run(seconds(1));
    EXPECT_EQ(LinesSaid(), lines + 1);
    ASSERT_FALSE(player.outcomes.empty());
    EXPECT_EQ(player.outcomes.back().sequence, sequence.value());
    EXPECT_TRUE(player.outcomes.back().status.ok());
    EXPECT_GT(player->DisplayPosition(body_).y, 0);
    EXPECT_THAT(player.desyncs, IsEmpty());
  }
  // Its process dies, and the server is told or not.
  void Kill(Player& player, bool noticed) {
    player.frozen = true;
    noticed ? player.pipe().Break() : player.pipe().Stall();
    Run(seconds(1));
  }

  Entity body_;
  int64_t score_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Modes, KeepSeatTest, ::testing::Values(kGhost, kLockstep, kRollback));

TEST_P(KeepSeatTest, ThroughCleanRestartsOf10And35Seconds) {
  Player& player = Join(1, GetParam(), kSteadyNetwork);
  for (const int down : {10, 35}) {
    Score(player);
    server_->Restart(seconds(down));
    ExpectToPlayOn(player);
  }
}

TEST_P(KeepSeatTest, ThroughCrashesOf10And35Seconds) {
  Player& player = Join(1, GetParam(), kSteadyNetwork);
  for (const int down : {10, 35}) {
    Score(player);
    server_->Crash(server_->State(), seconds(down));
    ExpectToPlayOn(player);
  }
}

TEST_P(KeepSeatTest, ThroughAStallThatIsTooShortToEndTheStream) {
  Player& player = Join(1, GetParam(), kSteadyNetwork);
  Score(player);
  player.pipe().Stall();
  Run(seconds(4));
  player.pipe().Unstall();
  Run(milliseconds(300));
  ExpectToPlayOn(player);
  EXPECT_EQ(player->stats().reconnects, 0);
}

TEST_P(KeepSeatTest, ThroughAReloadThatKeepsTheResumeToken) {
  const ClientOptions options{.player = 1, .mode = GetParam(), .resume_token = std::string(16, 'k')};
  Player* page = &server_->Join(options, kSteadyNetwork);
  for (const bool noticed : {true, false}) {
    Score(*page);
    Kill(*page, noticed);
    page = &server_->Join(options, kSteadyNetwork);
    ExpectToPlayOn(*page);
  }
  Score(*page);
  Kill(*page, /*noticed=*/true);
  server_->Restart(seconds(10));
  ExpectToPlayOn(server_->Join(options, kSteadyNetwork));
}

TEST_P(KeepSeatTest, WithItsAccessTokenAloneWhetherTheSeatIsHeldOrLive) {
  for (const bool has_resume_token : {true, false}) {
    for (const bool noticed : {true, false}) {
      Player& crashed = JoinWithToken(has_resume_token);
      Score(crashed);
      Kill(crashed, noticed);
      ExpectToPlayOn(JoinWithToken(has_resume_token));
    }
  }
  EXPECT_THAT(server_->Log("player"), ::testing::Not(Contains(HasSubstr("left"))));
}

TEST_P(KeepSeatTest, TheKeyThatAReplacedClientHeldIsLetGo) {
  Player& old = JoinWithToken();
  Score(old);
  Move(*old.client, {1, 0, 0});
  Run(seconds(1));
  JoinWithToken();
  Run(seconds(1));
  EXPECT_EQ(old.status.code(), absl::StatusCode::kAborted);
  EXPECT_EQ(OfBody<Velocity>(1).value, Vec3());
}

TEST_P(KeepSeatTest, AReplacedClientThatReconnectsDoesNotPutTheNewOneOutOrRepeatACommand) {
  Player& old = JoinWithToken();
  Score(old);
  old.pipe().Deafen();
  ASSERT_TRUE(old->SendCommand(Say{"unanswered"}).ok());
  Run(milliseconds(400));
  Kill(old, /*noticed=*/true);
  Player& young = JoinWithToken();
  Run(seconds(1));
  old.frozen = false;
  Run(seconds(2));
  EXPECT_EQ(old.status, absl::AbortedError("a newer client has the seat of player 1"));
  EXPECT_EQ(LinesSaid(), 2);
  ExpectToPlayOn(young);
}

TEST_P(KeepSeatTest, AReplacedClientDoesNotTakeTheSeatWhileTheNewOneIsAway) {
  Player& old = JoinWithToken();
  Score(old);
  Kill(old, /*noticed=*/true);
  Player& young = JoinWithToken();
  Run(seconds(1));
  Kill(young, /*noticed=*/true);
  old.frozen = false;
  Run(seconds(2));
  EXPECT_EQ(old.status, absl::AbortedError("a newer client has the seat of player 1"));
  young.frozen = false;
  Run(seconds(2));
  ExpectToPlayOn(young);
}

TEST_P(KeepSeatTest, AClientThatOnlyNamesThePlayerCannotTakeItsSeat) {
  Player& owner = JoinWithToken(/*reconnect=*/false);
  Score(owner);
  Player& while_live = Join(1, GetParam());
  Run(seconds(1));
  Kill(owner, /*noticed=*/true);
  Player& while_held = Join(1, GetParam());
  Run(seconds(1));
  EXPECT_EQ(while_live.status.code(), absl::StatusCode::kAlreadyExists);
  EXPECT_EQ(while_held.status.code(), absl::StatusCode::kAlreadyExists);
}

}  // namespace
}  // namespace tactus::testing
