#include <thread>

#include "services/host/test_game.h"
#include "tests/web/web_fixture.h"

namespace tactus::testing {
namespace {

using enum absl::StatusCode;
using PlayTest = WebTest;

TEST_F(PlayTest, TheServerPicksItsSubprotocolAndNeverEchoesTheToken) {
  Start();
  Reply reply = WebPeer(route_).Upgrade({{"Sec-WebSocket-Protocol", "bearer.secret, tactus.v1"}});
  EXPECT_EQ(reply.status, 101);
  EXPECT_EQ(reply.headers["sec-websocket-protocol"], "tactus.v1");
}

TEST_F(PlayTest, AnUpgradeWithoutTheSubprotocolOrARequestWithoutAnUpgradeIsRefused) {
  Start();
  EXPECT_THAT(WebPeer(route_).Upgrade({{"Sec-WebSocket-Protocol", "tactus.v2"}}),
              IsError(400, "invalid_argument", "subprotocol tactus.v1"));
  EXPECT_THAT(Call("PlayService/Play", "{}"), IsError(426, "invalid_argument", "Play is a WebSocket"));
}

TEST_F(PlayTest, SnapshotsFlowPastTheWindowWhileTheyAreAcknowledged) {
  Start();
  const auto peer = Join(Hello("w"));
  const v1::PlaySnapshot first = NextSnapshot(*peer);
  EXPECT_TRUE(first.plain().full());
  EXPECT_EQ(first.plain().ghosts_size(), 3);
  for (uint64_t count = 1; count < 60; ++count) {
    const v1::PlaySnapshot next = NextSnapshot(*peer);
    ASSERT_EQ(next.sequence(), first.sequence() + count);
    Acknowledge(*peer, next);
  }
}

TEST_F(PlayTest, APingSentBehindTheHelloIsAnsweredThoughItComesInManyFrames) {
  Start();
  const auto peer = Open();
  peer->Send(Hello("w", 1));
  v1::PlayRequest ping;
  ping.mutable_ping()->set_client_time(77);
  // Field 15 is unknown. With its 4 bytes of head, the message has the most that one can.
  const size_t padding = (64 << 10) - ping.ByteSizeLong() - 4;
  ping.GetReflection()->MutableUnknownFields(&ping)->AddLengthDelimited(15, std::string(padding, 'x'));
  ASSERT_EQ(ping.ByteSizeLong(), 64 << 10);
  peer->Send(ping);
  std::optional<v1::PlayResponse> response;
  while ((response = peer->Receive()) && !response->has_pong()) {
  }
  EXPECT_EQ(response.value_or(v1::PlayResponse()).pong().client_time(), 77) << peer->ReadToEnd();
}

TEST_F(PlayTest, ANormalCloseLeavesTheWorld) {
  Start();
  for (int round = 0; round < 10; ++round) {
    const auto peer = Join(Hello("w", 1));
    ASSERT_TRUE(Eventually([&] { return GetWorld().players_size() == 1; }));
    peer->SendClose(1000);
    ASSERT_TRUE(Eventually([&] { return GetWorld().players().empty(); }));
  }
  EXPECT_TRUE(MetricsShow(R"({reason="left"} 10)"));
}

TEST_F(PlayTest, AnyOtherEndHoldsTheSeatForAResume) {
  Start();
  auto closed_tab = Join(Hello("w", 1));
  auto lost_network = Join(Hello("w", 2));
  ASSERT_TRUE(Eventually([&] { return GetWorld().players_size() == 2; }));
  closed_tab->SendClose(1001);
  lost_network.reset();
  EXPECT_TRUE(MetricsShow(R"({reason="gone"} 2)"));
  EXPECT_EQ(GetWorld().players_size(), 2);

  v1::PlayRequest again = Hello("w", 2);
  again.mutable_hello()->set_resuming(true);
  EXPECT_TRUE(NextSnapshot(*Join(again)).plain().full());
}

TEST_F(PlayTest, ARefusalComesAsTextAndThenACloseFrame) {
  Start();
  const auto peer = Open();
  peer->Send(Hello("nowhere"));
  EXPECT_THAT(peer->ReadToEnd(), EndsWith(kNotFound, "world 'nowhere' does not exist"));
}

TEST_F(PlayTest, ABadMessageEndsTheStreamWithItsCause) {
  Start();
  const auto text = Open();
  text->SendText("hello");
  EXPECT_THAT(text->ReadToEnd(), EndsWith(kInvalidArgument, "only binary messages"));
  const auto noise = Join(Hello("w"));
  noise->SendBinary("\xff\xff\xff");
  EXPECT_THAT(noise->ReadToEnd(), EndsWith(kInvalidArgument, "not a PlayRequest"));
  for (const size_t bytes : {(64 << 10) + 1, 4 << 20}) {
    const auto large = Join(Hello("w"));
    large->SendBinary(std::string(bytes, 'x'));
    EXPECT_THAT(large->ReadToEnd(), EndsWith(kInvalidArgument, "at most 65536 bytes"));
  }
}

TEST_F(PlayTest, AStreamWithNoHelloTimesOut) {
  options_.timeouts.hello = std::chrono::milliseconds(50);
  Start();
  EXPECT_THAT(Open()->ReadToEnd(), EndsWith(kDeadlineExceeded, "Hello"));
}

TEST_F(PlayTest, DeletingTheWorldEndsItsStreams) {
  Start();
  const auto peer = Join(Hello("w", 1));
  EXPECT_EQ(Call("WorldService/DeleteWorld", R"({"name": "worlds/w"})").status, 200);
  EXPECT_THAT(peer->ReadToEnd(), EndsWith(kNotFound, "deleted"));
}

TEST_F(PlayTest, WebSocketsCountAsStreams) {
  options_.limits.max_streams = 1;
  Start();
  auto first = Join(Hello("w"));
  EXPECT_THAT(Open()->ReadToEnd(), EndsWith(kResourceExhausted, "limit of 1 streams"));
  first.reset();
  EXPECT_TRUE(MetricsShow("_streams 0"));
  Join(Hello("w"));
}

TEST_F(PlayTest, AReaderThatStallsIsDroppedWhileAnotherPlaysOn) {
  options_.timeouts.stall = std::chrono::seconds(1);
  Start();
  AddWorld("crowd", TestSceneText(60'000));
  const auto stalled = Join(Hello("crowd"));
  auto healthy = Join(Hello("w"));
  for (int count = 0; count < 20; ++count) Acknowledge(*healthy, NextSnapshot(*healthy));
  healthy.reset();
  EXPECT_TRUE(MetricsShow(R"({reason="not_reading"} 1)"));
  EXPECT_TRUE(MetricsShow("_streams 0"));
  EXPECT_EQ(stalled->ReadToEnd().close_code, 0);
}

TEST_F(PlayTest, APeerThatAnswersNoPingIsGone) {
  options_.web.peer_timeout = std::chrono::seconds(1);
  options_.timeouts.stall = std::chrono::hours(1);
  Start();
  const auto frozen = Join(Hello("w"));
  EXPECT_TRUE(MetricsShow(R"({reason="gone"} 1)"));
}

TEST_F(PlayTest, APeerThatOnlyAnswersPingsStays) {
  options_.web.peer_timeout = std::chrono::milliseconds(500);
  options_.timeouts.stall = std::chrono::hours(1);
  Start();
  v1::PlayRequest hello = Hello("w");
  hello.mutable_hello()->clear_resume_token();
  const auto peer = Join(hello);
  // The window fills, and then nothing but pings passes until the world is deleted.
  const std::jthread deleter([this] {
    std::this_thread::sleep_for(4 * options_.web.peer_timeout);
    Call("WorldService/DeleteWorld", R"({"name": "worlds/w"})");
  });
  EXPECT_THAT(peer->ReadToEnd(), EndsWith(kNotFound, "deleted"));
}

TEST_F(PlayTest, PongsNeverCutIntoMessagesThatTheSocketTakesInPieces) {
  Start();
  AddWorld("crowd", TestSceneText(60'000));
  const auto peer = Join(Hello("crowd"));
  constexpr int kPings = 40;
  for (int pings = 0; peer->pongs() < kPings;) {
    if (pings++ < kPings) peer->SendPing();
    const std::optional<v1::PlayResponse> response = peer->Receive();
    ASSERT_TRUE(response.has_value()) << peer->ReadToEnd();
    if (response->has_snapshot() && !response->snapshot().more()) Acknowledge(*peer, response->snapshot());
  }
}

TEST_F(PlayTest, ManyStreamsThatBreakAtEveryStageLeaveNothingBehind) {
  Start();
  for (int round = 0; round < 200; ++round) {
    const int stage = round % 5;
    const auto peer = Open();
    if (stage >= 1) peer->Send(Hello("w"));
    if (stage >= 2) peer->Receive();
    if (stage == 3) peer->SendBinary("\xff");
    if (stage == 4) peer->SendClose(1000);
  }
  EXPECT_TRUE(MetricsShow("_streams 0"));
}

TEST_F(PlayTest, ShutdownTellsReadersWhyAndDoesNotWaitForStalledPeers) {
  options_.timeouts.stall = options_.timeouts.hello = options_.web.peer_timeout = std::chrono::hours(1);
  Start();
  AddWorld("crowd", TestSceneText(60'000));
  const auto stalled = Join(Hello("crowd"));
  stalled->Receive();
  const auto reader = Join(Hello("w", 1));
  const auto silent = Open();
  WebPeer idle(route_);
  WebPeer half_sent(route_);
  half_sent.SendRequest(
      "POST", "/tactus.v1.WorldService/GetWorld",
      {{"Content-Type", "application/json"}, {"Content-Length", "9"}, {"Expect", "100-continue"}});
  ASSERT_EQ(half_sent.ReadReply().status, 100);

  EXPECT_TRUE(server_->Shutdown().ok());
  EXPECT_THAT(reader->ReadToEnd(), ::testing::Field(&Ending::message, "the server is shutting down"));
  EXPECT_EQ(silent->ReadToEnd().code, static_cast<int>(kUnavailable));
  EXPECT_EQ(idle.ReadUntilClosed(), 0);
  EXPECT_EQ(half_sent.ReadUntilClosed(), 0);
}

}  // namespace
}  // namespace tactus::testing
