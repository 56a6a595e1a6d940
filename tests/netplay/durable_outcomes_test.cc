// What a player is told of its seat and its commands, it is told only once that is durable.
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using skirmish::Say;

class DurableOutcomesTest : public NetplayTest {
 protected:
  void SetUp() override { server_.emplace(skirmish::MakeScene(), VirtualServer::Journal::kOn); }

  // The world applies it, and cannot store it. Gives the state that is durable.
  WorldState SayWithoutACommit(Player& player) {
    server_->SetPaused(true);
    Run(seconds(1));
    WorldState durable = server_->State();
    server_->SetStoreFailing(true);
    EXPECT_TRUE(player->SendCommand(Say{"once"}).ok());
    Run(seconds(1));
    EXPECT_EQ(LinesSaid(), 1);
    EXPECT_THAT(player.outcomes, IsEmpty());
    return durable;
  }
  // Returns once the world has run it.
  void SayNow(Player& player, const Say& say) {
    const int64_t frame = server_->Describe().frame;
    ASSERT_TRUE(player->SendCommand(say).ok());
    for (int waited = 0; server_->Describe().frame == frame; ++waited) {
      ASSERT_LT(waited, 100);
      Run(milliseconds(4));
    }
  }
  void ExpectItAppliedOnce(const Player& player) {
    Run(seconds(3));
    EXPECT_EQ(LinesSaid(), 1);
    ASSERT_EQ(player.outcomes.size(), 1);
    EXPECT_TRUE(player.outcomes[0].status.ok()) << player.outcomes[0].status.message();
  }
};

class DurableModesTest : public DurableOutcomesTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  Player& JoinAndWait() {
    Player& player = Join(1, GetParam(), kSteadyNetwork);
    Run(seconds(1));
    return player;
  }
};

INSTANTIATE_TEST_SUITE_P(Modes, DurableModesTest, ::testing::Values(kGhost, kLockstep, kRollback));

TEST_P(DurableModesTest, AnOutcomeWaitsUntilAFailingStoreHasItsFrame) {
  Player& player = JoinAndWait();
  SayWithoutACommit(player);
  server_->SetStoreFailing(false);
  ExpectItAppliedOnce(player);
}

TEST_P(DurableModesTest, ACommandThatACrashTookBackIsSentAgain) {
  Player& player = JoinAndWait();
  server_->Crash(SayWithoutACommit(player));
  EXPECT_EQ(LinesSaid(), 0);
  server_->SetStoreFailing(false);
  ExpectItAppliedOnce(player);
}

TEST_P(DurableModesTest, ARestoreReleasesAnOutcomeThatWaitedForTheOldHistory) {
  Player& player = JoinAndWait();
  SayWithoutACommit(player);
  server_->Restore(server_->State());
  server_->SetStoreFailing(false);
  ExpectItAppliedOnce(player);
}

TEST_P(DurableModesTest, AClientRunsItsCommandOnceWhileItsOutcomeWaits) {
  Player& player = JoinAndWait();
  server_->each_frame = [&] {
    server_->SetStoreFailing(LinesSaid() == 1);
    EXPECT_LE(player->world()->Singleton<skirmish::Tally>().lines, 1);
  };
  ASSERT_TRUE(player->SendCommand(Say{"once"}).ok());
  Run(seconds(2));
  EXPECT_EQ(LinesSaid(), 1);
  EXPECT_EQ(std::ranges::count(player.events, true, &ClientEvent::is_new), 1);
}

TEST_P(DurableModesTest, AWelcomeWaitsUntilTheSeatIsDurable) {
  server_->SetPaused(true);
  Run(seconds(1));
  server_->SetStoreFailing(true);
  const Player& player = JoinAndWait();
  EXPECT_EQ(server_->Describe().players.size(), 1);
  EXPECT_FALSE(player->connected());
  server_->SetStoreFailing(false);
  Run(seconds(1));
  EXPECT_TRUE(player->connected());
}

TEST_P(DurableModesTest, OutcomesThatNeverArrivedSurviveRestartsAndACrash) {
  Player& player = JoinAndWait();
  player.pipe().Deafen();
  for (const Say& say : {Say{"once"}, Say{""}, Say{"twice"}}) ASSERT_TRUE(player->SendCommand(say).ok());
  Run(milliseconds(500));
  player.offline = true;
  server_->Restart();
  Run(seconds(1));
  server_->SetPaused(true);
  Run(seconds(1));
  server_->Crash(server_->State());
  ASSERT_THAT(player.outcomes, IsEmpty());
  player.offline = false;
  Run(seconds(5));
  EXPECT_EQ(LinesSaid(), 2);
  ASSERT_EQ(player.outcomes.size(), 3);
  EXPECT_TRUE(player.outcomes[0].status.ok());
  EXPECT_EQ(player.outcomes[1].status.message(), "say something");
  EXPECT_TRUE(player.outcomes[2].status.ok());
}

// Player 1 joins after the save was made, and the server crashes before it has stored a frame of the restore.
class CrashAfterRestoreTest : public DurableModesTest {
 protected:
  void SetUp() override {
    DurableModesTest::SetUp();
    const WorldState save = server_->State();
    player_ = &JoinAndWait();
    player_->offline = true;
    server_->SetStoreFailing(true);
    server_->Restore(save);
    server_->Crash(save);
    server_->SetStoreFailing(false);
    Run(seconds(1));
  }

  Player* player_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Modes, CrashAfterRestoreTest, ::testing::Values(kGhost, kLockstep, kRollback));

TEST_P(CrashAfterRestoreTest, APlayerWhomTheSaveLacksIsSeatedEvenAfterAnotherRestart) {
  server_->Restart();
  player_->offline = false;
  Run(seconds(5));
  ASSERT_TRUE(player_->status.ok()) << player_->status;
  ASSERT_TRUE((*player_)->SendCommand(Say{"once"}).ok());
  ExpectItAppliedOnce(*player_);
}

TEST_P(CrashAfterRestoreTest, APlayerWhoStaysAwayForTheHoldHasLostItsSeat) {
  player_->frozen = true;
  Run(seconds(31));
  server_->Restart();
  player_->frozen = player_->offline = false;
  Run(seconds(5));
  EXPECT_EQ(player_->status.code(), absl::StatusCode::kNotFound) << player_->status;
  EXPECT_THAT(server_->Describe().players, IsEmpty());
}

TEST_F(DurableOutcomesTest, AShutdownSendsTheOutcomesThatStillWait) {
  Player& player = Join(1, kGhost, {});
  Run(seconds(1));
  server_->SetPaused(true);
  Run(seconds(1));
  SayNow(player, {"this one has the early commit"});
  SayNow(player, {""});
  Run(milliseconds(20));
  ASSERT_EQ(player.outcomes.size(), 1);
  server_->Restart();
  Run(seconds(1));
  EXPECT_EQ(player.outcomes.at(1).status.message(), "say something");
}

TEST_F(DurableOutcomesTest, ALoneCommandIsCommittedAtOnce) {
  Player& player = Join(1, kGhost, {});
  Run(seconds(1));
  for (size_t said = 1; said <= 20; ++said) {
    ASSERT_TRUE(player->SendCommand(Say{"hi"}).ok());
    while (std::cmp_less(LinesSaid(), said)) Run(milliseconds(4));
    Run(milliseconds(16));  // Until the client's next update.
    EXPECT_EQ(player.outcomes.size(), said);
    Run(milliseconds(110));
  }
}

TEST_F(DurableOutcomesTest, ManyCommandingPlayersShareTheRegularCommits) {
  std::vector<Player*> players;
  players.reserve(16);
  for (PlayerId id = 0; id < 16; ++id) players.push_back(&Join(id, kGhost));
  Run(seconds(1));
  for (Player* player : players)
    player->play = [](Client& client) { EXPECT_TRUE(client.SendCommand(Say{"hi"}).ok()); };
  const int64_t before = server_->commits();
  Run(seconds(5));
  EXPECT_LE(server_->commits() - before, 5 * 20);
  for (Player* player : players) player->play = nullptr;
  Run(seconds(1));
  const auto sent = static_cast<size_t>(LinesSaid()) / players.size();
  for (const Player* player : players) {
    EXPECT_EQ(player->outcomes.size(), sent);
    EXPECT_TRUE(std::ranges::is_sorted(player->outcomes, {}, &CommandOutcome::sequence));
  }
}

}  // namespace
}  // namespace tactus::testing
