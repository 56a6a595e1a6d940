// Play over datagrams, on networks that lose, repeat, reorder and block them.
#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "services/content/scene_loader.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

ConnectOptions Network(int round_trip_ms, double loss_percent = 0, int jitter_ms = 0, bool datagrams = true) {
  return {.simulated = {.round_trip = milliseconds(round_trip_ms),
                        .jitter = milliseconds(jitter_ms),
                        .loss_percent = loss_percent},
          .datagrams = datagrams};
}

int Lose(std::string_view /*packet*/) { return 0; }

class DatagramsTest : public NetplayTest {
 protected:
  // Bodies that never meet, with `more` for the rest of the scene.
  void StartScene(std::string_view more) {
    const std::string text = absl::StrCat(R"(
dimensions: 2
singletons: [{type: PlayerSpawn, prototype: Runner}, {type: Tally}]
prototypes:
  - {type: entity, id: Runner, components: [{type: Position}, {type: Velocity}, {type: Stride}, {type: Ghost, mode: owner_predicted}]}
  - {type: entity, id: Crumb, components: [{type: Position}, {type: Lifetime, duration: 200ms}]}
  - type: entity
    id: Wanderer
    components: [{type: Position}, {type: Velocity}, {type: Wander}, {type: MaxSpeed, value: 40}, {type: Ghost}]
)",
                                          more);
    server_.emplace(LoadScene(skirmish::TheGame(), {{"datagrams.yaml", text}}).value());
  }
  void StartCrowd(int count) {
    StartScene(absl::StrCat("spawn: [{prototype: Wanderer, count: ", count,
                            ", area: {min: [0, 0], max: [900, 900]}}]\n"));
  }

  int64_t Metric(std::string_view series) {
    const std::string text = server_->metrics().Text();
    const size_t start = text.find(absl::StrCat("\n", series, " ")) + series.size() + 2;
    int64_t value = -1;
    EXPECT_TRUE(absl::SimpleAtoi(text.substr(start, text.find('\n', start) - start), &value)) << series;
    return value;
  }
  int64_t Ignored(std::string_view reason) {
    return Metric(absl::StrCat("tactus_ignored_datagrams_total{reason=\"", reason, "\"}"));
  }
  StreamStats ServersView() {
    return server_->Ask([](WorldRunner& runner) { return runner.Stats(); }).clients.at(0);
  }

  // The most ticks by which the newest that the player has falls behind the server's, over this time.
  int64_t WorstLag(const Player& player, Duration duration) {
    int64_t worst = 0;
    for (Duration passed{}; passed < duration; passed += milliseconds(16)) {
      Run(milliseconds(16));
      worst = std::max(worst, tick() - player->stats().server_tick);
    }
    return worst;
  }
};

class EveryModeDatagramsTest : public DatagramsTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  // It says a numbered line in every tenth frame, and moves.
  Player& JoinAndTalk(const ConnectOptions& connect, const Endpoint& endpoint = {}) {
    Player& player = server_->Join({.player = 1, .mode = GetParam()}, connect, endpoint);
    player.play = [this, frame = 0, random = Random(1)](Client& client) mutable {
      if (frame % 5 == 0) Move(client, ToVec3(random.Direction2()));
      if (frame++ % 10 == 0)
        ASSERT_TRUE(client.SendCommand(skirmish::Say{Text<256>(absl::StrCat(said_++))}).ok());
    };
    return player;
  }

  // Every line was applied once, answered, and heard once and in order, all on the first stream.
  void ExpectNothingLost(Player& player) {
    player.play = nullptr;
    Run(seconds(3));
    EXPECT_EQ(LinesSaid(), said_);
    EXPECT_EQ(player.outcomes.size(), said_);
    int heard = 0;
    for (const ClientEvent& event : player.events) {
      const auto said = EventAs<skirmish::Said>(event);
      if (said && event.status == EventStatus::kConfirmed)
        EXPECT_EQ(said->line.view(), absl::StrCat(heard++));
    }
    EXPECT_EQ(heard, said_);
    EXPECT_EQ(player->stats().reconnects, 0);
    EXPECT_EQ(player->stats().full_state_requests, 0);
    EXPECT_THAT(player.desyncs, IsEmpty());
    if (GetParam() != kGhost) return ExpectInStep({&player});
    server_->SetPaused(true);
    Run(seconds(1));
    EXPECT_EQ(player->snapshot().frame, server_->Describe().frame);
  }

  int said_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Modes, EveryModeDatagramsTest, ::testing::Values(kGhost, kLockstep, kRollback),
                         [](const auto& mode) {
                           return EnumNames(mode.param)[static_cast<size_t>(mode.param)];
                         });

TEST_P(EveryModeDatagramsTest, NothingIsLostOrAppliedTwiceWhenPacketsAreLostRepeatedAndReordered) {
  Start();
  Player& player = JoinAndTalk(Network(120, 15, 100));
  player.udp->up =
      player.udp->down = [count = 0](std::string_view) mutable { return ++count % 7 == 0 ? 3 : 1; };
  Run(seconds(30));
  EXPECT_TRUE(player->stats().uses_datagrams);
  EXPECT_GT(Ignored("replayed"), 100);
  EXPECT_THAT(ServersView().loss, AllOf(Ge(0.08), Le(0.25)));
  EXPECT_GT(Metric("tactus_lost_datagrams_total"), 80);
  ExpectNothingLost(player);
}

TEST_P(EveryModeDatagramsTest, TenLossesInARowInEachDirectionLoseNothing) {
  Start();
  Player& player = JoinAndTalk(Network(80));
  player.udp->up = [count = 0](std::string_view) mutable { return ++count % 100 < 90 ? 1 : 0; };
  player.udp->down = [count = 0](std::string_view) mutable { return ++count % 130 < 120 ? 1 : 0; };
  Run(seconds(20));
  ExpectNothingLost(player);
}

TEST_P(EveryModeDatagramsTest, WithUdpBlockedFromTheStartPlayIsOnTheStreamUntilItIsUnblocked) {
  Start();
  const Endpoint endpoint;
  *endpoint.udp = {Lose, Lose};
  Player& player = JoinAndTalk(Network(80), endpoint);
  Run(seconds(1));
  EXPECT_LE(WorstLag(player, seconds(20)), 3);
  EXPECT_FALSE(player->stats().uses_datagrams);
  EXPECT_EQ(ServersView().carrier, Carrier::kGrpc);
  *endpoint.udp = {};
  EXPECT_LE(WorstLag(player, seconds(2)), 3);
  EXPECT_TRUE(player->stats().uses_datagrams);
  EXPECT_EQ(ServersView().carrier, Carrier::kUdp);
  EXPECT_EQ(Metric("tactus_datagram_fallbacks_total"), 0);
  EXPECT_EQ(Metric("tactus_datagram_clients"), 1);
  ExpectNothingLost(player);
  server_->Remove(player);
  Run(seconds(1));
  EXPECT_EQ(Metric("tactus_datagram_clients"), 0);
}

TEST_P(EveryModeDatagramsTest, WhenUdpDiesInEitherDirectionPlayGoesOnOverTheStreamAndLaterReturns) {
  Start();
  Player& player = JoinAndTalk(Network(80));
  Run(seconds(2));
  uint64_t fallbacks = 0;
  for (const UdpPath& blocked : {UdpPath{Lose, Lose}, UdpPath{.up = Lose}, UdpPath{.down = Lose}}) {
    ASSERT_TRUE(player->stats().uses_datagrams);
    *player.udp = blocked;
    EXPECT_LE(WorstLag(player, seconds(1)), 20);
    EXPECT_LE(WorstLag(player, seconds(20)), 3);
    EXPECT_FALSE(player->stats().uses_datagrams);
    EXPECT_EQ(player->stats().fallbacks, ++fallbacks);
    EXPECT_EQ(ServersView().fallbacks, fallbacks);
    *player.udp = {};
    EXPECT_LE(WorstLag(player, seconds(2)), 3);
  }
  EXPECT_EQ(ServersView().carrier, Carrier::kUdp);
  ExpectNothingLost(player);
}

TEST_P(EveryModeDatagramsTest, AClientWhoseAddressChangesKeepsItsSessionAndItsLane) {
  Start();
  Player& player = JoinAndTalk(Network(80));
  Run(seconds(2));
  ++player.udp->mapping;
  EXPECT_LE(WorstLag(player, seconds(1)), 9);
  const int64_t stray = server_->udp().stray_bytes();
  EXPECT_LE(WorstLag(player, seconds(2)), 3);
  EXPECT_EQ(server_->udp().stray_bytes(), stray);
  EXPECT_EQ(player->stats().fallbacks, 0);
  EXPECT_EQ(ServersView().carrier, Carrier::kUdp);
  ExpectNothingLost(player);
}

TEST_P(EveryModeDatagramsTest, APathThatDropsOnlyLargePacketsLosesNothing) {
  Start();
  Player& player = JoinAndTalk(Network(80));
  player.udp->up = player.udp->down = [](std::string_view packet) { return packet.size() < 60 ? 1 : 0; };
  Run(seconds(10));
  player.play = nullptr;
  Run(seconds(3));
  ExpectNothingLost(player);
}

TEST_P(EveryModeDatagramsTest, TheLastFrameBeforeAPauseArrivesEvenIfItsPacketIsLost) {
  Start();
  Player& player = Wander(Join(1, GetParam(), Network(40)));
  Run(seconds(2));
  player.udp->down = [count = 0](std::string_view) mutable { return ++count <= 2 ? 0 : 1; };
  server_->SetPaused(true);
  Run(milliseconds(300));
  EXPECT_TRUE(player->world()->state().paused());
  Run(seconds(30));
  EXPECT_TRUE(player->stats().uses_datagrams);
  EXPECT_EQ(player->stats().fallbacks, 0);
}

TEST_P(EveryModeDatagramsTest, ACommandWhosePacketWasLostStillCountsWhenItsPlayerLeaves) {
  Start();
  Player& player = Join(1, GetParam(), Network(40));
  Run(seconds(2));
  player.udp->up = Lose;
  ASSERT_TRUE(player->SendCommand(skirmish::Say{"bye"}).ok());
  EXPECT_EQ(player->Close(), absl::OkStatus());
  Run(milliseconds(100));
  EXPECT_EQ(LinesSaid(), 1);
}

TEST_F(DatagramsTest, JunkReplaysAndCopiesFromElsewhereAreIgnoredAndCountedAndEarnNoMoreBytesThanTheyBring) {
  Start();
  Player& player = Wander(Join(1, kRollback, Network(40)));
  Run(seconds(2));
  const int64_t joining = Ignored("new_address");
  std::vector<std::string> packets;
  int64_t bytes_in = 0;
  // Each copy gets there before the real packet.
  player.udp->up = [&](std::string_view packet) {
    server_->udp().SendFromElsewhere(packets.emplace_back(packet));
    bytes_in += std::ssize(packet);
    return 1;
  };
  EXPECT_LE(WorstLag(player, seconds(2)), 2);
  player.udp->up = nullptr;
  EXPECT_EQ(Ignored("new_address") - joining, packets.size());
  const int64_t stray = server_->udp().stray_bytes();
  EXPECT_THAT(stray, AllOf(Ge(1), Le(bytes_in)));

  for (std::string& packet : packets) {
    server_->udp().SendFromElsewhere(packet);
    packet.back() ^= 1;
    server_->udp().SendFromElsewhere(packet);
    server_->udp().SendFromElsewhere(packet.substr(0, 20));
    server_->udp().SendFromElsewhere(packet.substr(1));
  }
  server_->udp().SendFromElsewhere("");
  EXPECT_LE(WorstLag(player, seconds(1)), 2);
  EXPECT_EQ(Ignored("replayed"), packets.size());
  EXPECT_EQ(Ignored("forged"), 2 * packets.size());
  EXPECT_EQ(Ignored("no_stream"), packets.size() + 1);
  EXPECT_EQ(server_->udp().stray_bytes(), stray);
  EXPECT_EQ(player->stats().fallbacks, 0);
  ExpectInStep({&player});
}

TEST_F(DatagramsTest, EachStreamHasItsOwnTicketAndAnEndedOnesPacketsCountForNothing) {
  Start();
  Player& player = Join(1, kRollback, Network(40));
  std::string packet;
  player.udp->up = [&](std::string_view sent) { return packet = sent, 1; };
  Run(seconds(1));
  const std::string old = packet;
  player.pipe().Break();
  Run(seconds(2));
  ASSERT_TRUE(player->stats().uses_datagrams);
  EXPECT_NE(packet.substr(0, 8), old.substr(0, 8));
  const int64_t before = Ignored("no_stream");
  server_->udp().SendFromElsewhere(old);
  Run(milliseconds(10));
  EXPECT_EQ(Ignored("no_stream"), before + 1);
}

TEST_F(DatagramsTest, SnapshotsStillComeWhenEventsPileUpOnALongPath) {
  Start();
  Player& player = Join(1, kGhost, Network(250));
  Join(2, kGhost, Network(20)).play = [](Client& client) {
    client.SendCommand(skirmish::Say{Text<256>(std::string(256, 'x'))}).status().IgnoreError();
  };
  Run(seconds(2));
  const uint64_t before = player->stats().snapshots;
  EXPECT_LE(WorstLag(player, seconds(5)), 6);
  EXPECT_GE(player->stats().snapshots - before, 145);
}

TEST_F(DatagramsTest, AFrameThatWasLostIsSentAgainWhileAStrictWorldWaits) {
  Start("{pacing: strict, input_timeout: 10s}");
  Player& slow = Join(1, kLockstep, Network(0));
  Player& spectator = server_->Join({.mode = kLockstep}, Network(20));
  for (int round = 0; round < 10; ++round) {
    Run(milliseconds(1130));
    const int64_t last = slow->timelines().predicted_tick;
    slow.frozen = true;
    spectator.udp->down = Lose;
    while (tick() < last) Run(milliseconds(4));
    Run(milliseconds(40));
    spectator.udp->down = nullptr;
    Run(milliseconds(80));
    EXPECT_EQ(spectator->stats().server_tick, tick()) << round;
    slow.frozen = false;
  }
}

TEST_F(DatagramsTest, ASnapshotOfTwentyKilobytesOutlivesALostPacket) {
  StartCrowd(9000);
  Player& player = server_->Join({.game = nullptr}, Network(80));
  Run(seconds(2));
  Random random(1);
  player.udp->down = [&](std::string_view) { return random.IntBetween(0, 99) < 2 ? 0 : 1; };
  const ClientStats before = player->stats();
  const int64_t first = tick();
  EXPECT_LE(WorstLag(player, seconds(5)), 5);
  const ClientStats after = player->stats();
  const auto snapshots = static_cast<int64_t>(after.snapshots - before.snapshots);
  EXPECT_GE((after.snapshot_bytes - before.snapshot_bytes) / snapshots, 20'000);
  // Without parity, three in ten would be lost.
  EXPECT_GE(snapshots * 100, (tick() - first) * 93);
  EXPECT_TRUE(after.uses_datagrams);
}

TEST_F(DatagramsTest, OnALinkThatIsTooSlowTheRateFallsAndTheDelayDoesNotGrow) {
  StartCrowd(1000);
  Player& player = server_->Join({}, Network(60));
  Run(seconds(2));
  const auto bytes_in = [&](Duration duration) {
    const uint64_t before = player->stats().bytes_received;
    return std::pair(WorstLag(player, duration),
                     (player->stats().bytes_received - before) / (duration / seconds(1)));
  };
  const uint64_t wanted = bytes_in(seconds(2)).second;
  player.udp->bytes_per_second = static_cast<int64_t>(wanted / 3);
  Run(seconds(5));
  const auto [lag, rate] = bytes_in(seconds(25));
  EXPECT_LE(lag, 12);
  EXPECT_GE(rate, wanted / 3 * 7 / 10);
  EXPECT_TRUE(player->stats().uses_datagrams);
  player.udp->bytes_per_second = 0;
  Run(seconds(10));
  const uint64_t snapshots = player->stats().snapshots;
  EXPECT_GE(bytes_in(seconds(2)).second, wanted * 8 / 10);
  EXPECT_NEAR(player->stats().snapshots - snapshots, 60, 1);
}

TEST_F(DatagramsTest, FewInputsAreLateUnderLoss) {
  for (const auto& [loss, most_in_thousand] : {std::pair(5, 5), {10, 10}}) {
    Start();
    const std::array players = {&Wander(Join(1, kLockstep, Network(80, loss))),
                                &Wander(Join(2, kRollback, Network(80, loss)))};
    const Player& streamed = Wander(Join(3, kRollback, Network(80, loss, 0, /*datagrams=*/false)));
    Run(seconds(5));
    const std::array before = {(*players[0])->stats().substituted_inputs,
                               (*players[1])->stats().substituted_inputs};
    Run(seconds(40));
    for (size_t i = 0; i < players.size(); ++i)
      EXPECT_LT(((*players[i])->stats().substituted_inputs - before[i]) * 1000, 40 * 30 * most_in_thousand);
    EXPECT_GT(streamed->stats().substituted_inputs, 40);
  }
}

TEST_F(DatagramsTest, AGhostClientIsCorrectedFarLessOftenThanOnItsStream) {
  StartScene("");
  const Player& direct = Wander(Join(1, kGhost, Network(80, 5)));
  const Player& streamed = Wander(Join(2, kGhost, Network(80, 5, 0, /*datagrams=*/false)));
  Run(seconds(60));
  EXPECT_GT(streamed->stats().corrections, 20);
  EXPECT_LT(direct->stats().corrections * 5, streamed->stats().corrections);
}

// These two hold on a stream too.
using RewindTest = DatagramsTest;

TEST_F(RewindTest, At60HzAnd120MsTheMeanRewindIsSixTicksWithThreeOfDelay) {
  StartScene("tick_rate: 60\n");
  const Player& player = Wander(Join(1, kRollback, Network(120)), 12);
  Wander(Join(2, kRollback, Network(120)), 12);
  Run(seconds(3));
  const ClientStats before = player->stats();
  Run(seconds(20));
  const ClientStats after = player->stats();
  ASSERT_GT(after.rollbacks - before.rollbacks, 50);
  EXPECT_LE(after.resimulated_ticks - before.resimulated_ticks, 6 * (after.rollbacks - before.rollbacks));
  EXPECT_EQ(after.input_delay, 3);
  EXPECT_EQ(after.substituted_inputs, before.substituted_inputs);
}

TEST_F(RewindTest, NobodyStallsAt250MsAtAnyTickRateAndANearPlayerHasNoDelay) {
  for (const int rate : {20, 30, 60, 120}) {
    StartScene(absl::StrCat("tick_rate: ", rate, "\n"));
    const Player& far = Wander(Join(1, kRollback, Network(250, 0, 20)));
    const Player& near = Wander(Join(2, kRollback, Network(20)));
    Run(seconds(10));
    EXPECT_EQ(far->stats().stalls, 0) << rate;
    // Only those of the round trip before its first pong.
    EXPECT_LE(far->stats().substituted_inputs, rate / 2) << rate;
    EXPECT_EQ(far->stats().input_delay, rate / 20) << rate;
    EXPECT_EQ(near->stats().input_delay, 0) << rate;
  }
}

}  // namespace
}  // namespace tactus::testing
