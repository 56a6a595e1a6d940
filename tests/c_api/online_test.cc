#include <cmath>
#include <set>

#include "tests/c_api/fixture.h"

namespace tactus::e2e {
namespace {

TEST_F(CApiTest, TheManualsFirstProgramWalksAFighter) {
  EXPECT_THAT(ReadDataFile("docs/c-client.md"), HasSubstr(ReadDataFile("tests/c_api/walk.c")));
  Serve("arena", ArenaScene());
  const std::string program = std::filesystem::absolute("tests/c_api/walk");
  EXPECT_THAT(Shell(program + " " + web_url_), Prints(HasSubstr("Player 1 is at")));
}

TEST_F(CApiTest, GhostLockstepAndRollbackClientsPlayOneArena) {
  Serve("arena", ArenaScene());
  std::array<TestClient, 3> clients;
  const std::vector<tactus_client> all(clients.begin(), clients.end());
  for (int mode = 0; mode < 3; ++mode)
    ASSERT_THAT(Join(clients[mode].Set(TACTUS_OPTION_MODE, mode).Set(TACTUS_OPTION_PLAYER, mode), "arena"),
                Succeeds());
  ASSERT_TRUE(PlayUntil(
      all, [&] { return clients[0].FighterOf(2) && clients[1].FighterOf(2) && clients[2].FighterOf(2); }));

  for (int mode = 0; mode < 3; ++mode) {
    SCOPED_TRACE(mode);
    const TestClient& client = clients[mode];
    const tactus_entity fighter = client.FighterOf(mode);
    const double start = client.Number(fighter, "Position.value.x");
    tactus_set_number(client, "Controls.move.x", -start);
    tactus_set_number(client, "Controls.fire", 1);
    ASSERT_THAT(tactus_send_input(client, TACTUS_OWN_PLAYER), Succeeds());
    uint64_t sequence = 0;
    ASSERT_THAT(tactus_set_marker(client, TACTUS_MARKER_SELECTED, fighter, true, &sequence), Succeeds());
    std::set<int32_t> statuses;
    bool settled = false;
    ASSERT_TRUE(PlayUntil(all, [&] {
      for (uint32_t i = 0; i < client.news().event_count; ++i) {
        double shooter = 0;
        tactus_get_event_number(client, i, "shooter", &shooter);
        if (static_cast<tactus_entity>(shooter) == fighter) statuses.insert(client.news().events[i].status);
      }
      settled = settled || client.TakeOutcome().sequence == sequence;
      return settled && statuses.contains(TACTUS_EVENT_CONFIRMED) &&
             std::abs(clients[(mode + 1) % 3].Number(fighter, "Position.value.x") - start) > 1;
    }));
    if (mode == TACTUS_MODE_LOCKSTEP) EXPECT_FALSE(statuses.contains(TACTUS_EVENT_PREDICTED));
    EXPECT_EQ(client.stats().desyncs, 0);
    EXPECT_GT(mode == TACTUS_MODE_GHOST ? client.stats().snapshots : client.stats().hash_checks, 0);
  }
  EXPECT_THAT(tactus_send_input(clients[0], 1), Fails(TACTUS_INVALID_ARGUMENT, "only its own seat"));

  ASSERT_THAT(tactus_leave(clients[2]), Succeeds());
  EXPECT_THAT(tactus_update(clients[2], tactus_now_ms()), Fails(TACTUS_CANCELLED, "closed"));
  EXPECT_NE(clients[2].FighterOf(2), 0);
  EXPECT_TRUE(PlayUntil(all, [&] { return clients[0].FighterOf(2) == 0; }));
}

TEST_F(CApiTest, KeepAliveTalksToTheServerAndLeavesTheWorldAlone) {
  Serve("arena", ArenaScene());
  TestClient client;
  ASSERT_THAT(Join(client.Set(TACTUS_OPTION_PLAYER, 1), "arena"), Succeeds());
  const double shown = client.world().tick;
  // The server drops a client that says nothing for 15 s, and the client a server that says nothing for 5.
  double now_ms = tactus_now_ms();
  for (int second = 0; second < 20; ++second) {
    const tactus_stats before = client.stats();
    now_ms += 1000;
    ASSERT_TRUE(PlayUntil({}, [&] {
      EXPECT_THAT(tactus_keep_alive(client, now_ms), Succeeds());
      const tactus_stats stats = client.stats();
      return stats.bytes_sent > before.bytes_sent && stats.bytes_received > before.bytes_received;
    }));
  }
  EXPECT_EQ(client.world().tick, shown);
  EXPECT_THAT(tactus_update(client, now_ms), Succeeds());
  EXPECT_GT(client.world().tick, shown);
  EXPECT_EQ(client.stats().reconnects, 0);
}

TEST_F(CApiTest, AKeptResumeTokenGetsTheSeatBack) {
  Serve("arena", ArenaScene());
  std::string token;
  tactus_entity fighter = 0;
  {
    TestClient crashed;
    ASSERT_THAT(Join(crashed.Set(TACTUS_OPTION_PLAYER, 7), "arena"), Succeeds());
    ASSERT_TRUE(PlayUntil({crashed}, [&] { return (fighter = crashed.FighterOf(7)) != 0; }));
    token = crashed.status().resume_token;
  }
  TestClient stranger, back, lost;
  EXPECT_THAT(Join(stranger.Set(TACTUS_OPTION_PLAYER, 7), "arena"), Fails(TACTUS_ALREADY_EXISTS, "7"));
  ASSERT_THAT(Join(back.Set(TACTUS_OPTION_PLAYER, 7).SetText(TACTUS_OPTION_RESUME_TOKEN, token), "arena"),
              Succeeds());
  EXPECT_EQ(back.FighterOf(7), fighter);
  EXPECT_THAT(Join(lost, "nowhere"), Fails(TACTUS_NOT_FOUND, "'nowhere'"));
}

TEST_F(CApiTest, RelayClientsGetEachOthersInputs) {
  WriteFile("relay.yaml", "play: {modes: [relay]}");
  Serve("relay", "relay.yaml");
  TestClient sender, hearer;
  ASSERT_THAT(Join(sender.Set(TACTUS_OPTION_MODE, TACTUS_MODE_RELAY).Set(TACTUS_OPTION_PLAYER, 1), "relay"),
              Succeeds());
  ASSERT_THAT(Join(hearer.Set(TACTUS_OPTION_MODE, TACTUS_MODE_RELAY), "relay"), Succeeds());
  ASSERT_THAT(tactus_relay_send_input(sender, "a\0b", 3), Succeeds());
  EXPECT_TRUE(PlayUntil({sender, hearer}, [&] {
    tactus_relay_news news{};
    EXPECT_THAT(tactus_relay_get_news(hearer, &news), Succeeds());
    if (news.tick_count == 0 || news.ticks[0].input_count == 0) return false;
    const tactus_relay_input& input = news.ticks[0].inputs[0];
    return input.player == 1 && std::string(input.data, input.data + input.size) == std::string("a\0b", 3);
  }));
  EXPECT_THAT(tactus_relay_send_input(hearer, "", 0), Fails(TACTUS_FAILED_PRECONDITION, "a spectator"));
  EXPECT_THAT(tactus_send_input(sender, TACTUS_OWN_PLAYER),
              Fails(TACTUS_FAILED_PRECONDITION, "a relay client"));
}

// These have no server: the test plays its part, on a clock of its own.
class HostedSocketTest : public ::testing::Test {
 protected:
  void SetUp() override {
    client_.SetText(TACTUS_OPTION_WORLD, "w").SetText(TACTUS_OPTION_TOKEN, "secret");
    ASSERT_THAT(tactus_connect_hosted(client_, "HTTPS://Game.Example:443/eu/?x"), Succeeds());
    EXPECT_STREQ(Next().url, "wss://game.example/eu/tactus.v1.PlayService/Play");
  }
  tactus_socket_action Next(bool can_send = false) {
    tactus_socket_action action{};
    EXPECT_THAT(tactus_socket_next(client_, now_, can_send, &action), Succeeds());
    return action;
  }
  void Redirect() {
    const char* ending = R"({"code": 14, "message": "world \u0027w' is on the server at 10.0.0.5:7420"})";
    ASSERT_THAT(tactus_socket_receive_text(client_, now_, ending), Succeeds());
    EXPECT_EQ(Next().kind, TACTUS_SOCKET_ABANDON);
    now_ += Next().wait_ms + 1;
  }

  TestClient client_;
  double now_ = 1e6;
};

TEST_F(HostedSocketTest, TheHelloWaitsForTheSocketAndTheClientTimesOut) {
  EXPECT_EQ(Next().kind, TACTUS_SOCKET_WAIT);
  EXPECT_EQ(Next(/*can_send=*/true).kind, TACTUS_SOCKET_SEND);
  EXPECT_EQ(Next(/*can_send=*/true).kind, TACTUS_SOCKET_WAIT);
  now_ += 30'000;
  EXPECT_EQ(Next().kind, TACTUS_SOCKET_ABANDON);
  EXPECT_THAT(tactus_update(client_, now_), Fails(TACTUS_DEADLINE_EXCEEDED, "within 30000 ms"));
}

TEST_F(HostedSocketTest, ARedirectIsFollowedToAKnownServer) {
  ASSERT_THAT(tactus_add_server(client_, "10.0.0.5:7420", "https://[2001:db8::5]:8443"), Succeeds());
  Redirect();
  const tactus_socket_action open = Next();
  EXPECT_STREQ(open.url, "wss://[2001:db8::5]:8443/tactus.v1.PlayService/Play");
  EXPECT_STREQ(open.token, "secret");
}

TEST_F(HostedSocketTest, TheTokenDoesNotGoToAnUnknownServer) {
  Redirect();
  EXPECT_EQ(Next().kind, TACTUS_SOCKET_WAIT);
  EXPECT_THAT(tactus_update(client_, now_), Fails(TACTUS_UNAVAILABLE, "10.0.0.5:7420"));
}

TEST_F(HostedSocketTest, ARedirectDoesNotDropTls) {
  ASSERT_THAT(tactus_add_server(client_, "10.0.0.5:7420", "http://localhost"), Succeeds());
  Redirect();
  EXPECT_EQ(Next().kind, TACTUS_SOCKET_WAIT);
  EXPECT_THAT(tactus_update(client_, now_), Fails(TACTUS_INVALID_ARGUMENT, "has no TLS"));
}

TEST_F(HostedSocketTest, DamagedBytesEndTheClient) {
  ASSERT_THAT(tactus_socket_receive(client_, now_, "\x0a\xff", 2), Succeeds());
  EXPECT_EQ(Next().kind, TACTUS_SOCKET_ABANDON);
  EXPECT_EQ(client_.status().state, TACTUS_STATE_ENDED);
  EXPECT_EQ(client_.status().code, TACTUS_DATA_LOSS);
}

}  // namespace
}  // namespace tactus::e2e
