// An input belongs to the stream that sent it.
#include <variant>

#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

// Makes a client into one that sends no input of its own, and notes those that it tried to send.
class InputFilter final : public Pipe::Meddler {
 public:
  absl::StatusOr<netplay::ClientMessage> OnRequest(const netplay::ClientMessage& message,
                                                   Connection& /*connection*/) override {
    const auto* input = std::get_if<netplay::Input>(&message.body);
    if (input == nullptr || input->unchanged) return message;
    moves.push_back(FromLanes<MoveInput>(input->lanes).move);
    return netplay::ClientMessage{message.acknowledge,
                                  netplay::Input{input->tick, input->epoch, {}, {}, {}, true}};
  }
  std::optional<netplay::ServerMessage> OnResponse(netplay::ServerMessage message) override {
    return message;
  }

  std::vector<Vec3> moves;
};

class ResumeInputTest : public NetplayTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  void SetUp() override {
    Start();
    player_ = &Join(1, GetParam(), kSteadyStream);
    Run(seconds(1));
    Move(*player_->client, {1, 0, 0});
    Run(seconds(1));
    ASSERT_GT(OfBody<Velocity>(1).value.x, 0);
  }
  void TearDown() override { server_.reset(); }

  void FilterLaterStreams() {
    server_->each_frame = [this, streams = player_->pipes.size()] {
      if (player_->pipes.size() > streams) player_->pipe().SetMeddler(&filter_);
    };
  }
  void RunUntilResumed() {
    for (int waited = 0; (*player_)->stats().reconnects == 0 || !(*player_)->connected(); ++waited) {
      ASSERT_LT(waited, 1000);
      Run(milliseconds(10));
    }
  }
  int64_t MovingTicksInASecond() {
    const int64_t before = OfBody<skirmish::Stride>(1).moving_ticks;
    Run(seconds(1));
    return OfBody<skirmish::Stride>(1).moving_ticks - before;
  }
  void ExpectToStandStillOnceResumed() {
    RunUntilResumed();
    EXPECT_EQ(MovingTicksInASecond(), 0);
    EXPECT_EQ(OfBody<Velocity>(1).value, Vec3());
    EXPECT_FALSE(filter_.moves.empty());
  }

  Player* player_ = nullptr;
  InputFilter filter_;
};

INSTANTIATE_TEST_SUITE_P(Modes, ResumeInputTest, ::testing::Values(kGhost, kLockstep, kRollback));

TEST_P(ResumeInputTest, ABodyStandsStillIfItsPlayerResumesAndSendsNothing) {
  FilterLaterStreams();
  player_->pipe().Break();
  ExpectToStandStillOnceResumed();
}

TEST_P(ResumeInputTest, SoItDoesIfTheNewStreamTakesOverFromALiveOne) {
  FilterLaterStreams();
  Wander(*player_, 1).pipe().Deafen();
  ExpectToStandStillOnceResumed();
}

TEST_P(ResumeInputTest, SoItDoesAfterARestart) {
  FilterLaterStreams();
  server_->Restart();
  ExpectToStandStillOnceResumed();
}

TEST_P(ResumeInputTest, AnInputThatWaitsForItsTickEndsWithItsStream) {
  Move(*player_->client, {});
  Run(seconds(1));
  const int64_t moved = OfBody<skirmish::Stride>(1).moving_ticks;
  player_->pipe().Inject({.body = netplay::Input{tick() + 50, 0, ToValue(MoveInput{{1, 0, 0}}).lanes}});
  player_->frozen = true;
  Run(milliseconds(20));
  FilterLaterStreams();
  player_->pipe().Break();
  player_->frozen = false;
  Run(seconds(3));
  EXPECT_EQ(OfBody<skirmish::Stride>(1).moving_ticks, moved);
}

TEST_P(ResumeInputTest, AClientThatStillHoldsItsKeyGoesOnMoving) {
  player_->pipe().Break();
  Run(seconds(2));
  EXPECT_EQ(MovingTicksInASecond(), 30);
  server_->Restart();
  Run(seconds(2));
  EXPECT_EQ(MovingTicksInASecond(), 30);
}

TEST_P(ResumeInputTest, AClientThatLetGoWhileItWasAwaySendsOnlyItsLastInput) {
  player_->offline = true;
  player_->pipe().Break();
  Run(milliseconds(300));
  Move(*player_->client, {0, 1, 0});
  Run(milliseconds(300));
  Move(*player_->client, {});
  Run(seconds(1));
  player_->offline = false;
  FilterLaterStreams();
  RunUntilResumed();
  Run(seconds(1));
  ASSERT_FALSE(filter_.moves.empty());
  EXPECT_THAT(filter_.moves, ::testing::Each(Vec3()));
}

TEST_P(ResumeInputTest, ARestoredSaveDoesNotBringItsInputBack) {
  const WorldState walking = server_->State();
  Move(*player_->client, {});
  Run(seconds(1));
  server_->Restore(walking);
  EXPECT_EQ(MovingTicksInASecond(), 0);
}

// A fork and an import start in the same way.
TEST_P(ResumeInputTest, AWorldThatIsLoadedWithInputsInItsSeatsStandsStill) {
  player_->frozen = true;
  server_->Crash(server_->State());
  EXPECT_EQ(MovingTicksInASecond(), 0);
}

TEST_P(ResumeInputTest, APlayerWhoLeavesAndJoinsAgainStartsAtRest) {
  server_->Remove(*player_);
  Run(milliseconds(100));
  const Player& again = Join(1, GetParam(), kSteadyNetwork);
  Run(seconds(1));
  ASSERT_EQ(again.status, absl::OkStatus());
  EXPECT_EQ(OfBody<skirmish::Stride>(1).moving_ticks, 0);
}

}  // namespace
}  // namespace tactus::testing
