// The datagram lane of the library's own socket, against the real server.
#include <cmath>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <iterator>

#include "tests/c_api/fixture.h"

namespace tactus::e2e {
namespace {

class DatagramsTest : public CApiTest {
 protected:
  // Walks a player's fighter for a second, and waits for the outcome of a command.
  static void Play(const TestClient& client) {
    const int64_t player = client.status().player;
    ASSERT_TRUE(PlayUntil({client}, [&] { return client.FighterOf(player) != 0; }));
    const tactus_entity fighter = client.FighterOf(player);
    const double start = client.Number(fighter, "Position.value.x");
    const int64_t until = client.stats().server_tick + 30;
    tactus_set_number(client, "Controls.move.x", -start);
    ASSERT_THAT(tactus_send_input(client, TACTUS_OWN_PLAYER), Succeeds());
    uint64_t sequence = 0;
    ASSERT_THAT(tactus_set_marker(client, TACTUS_MARKER_SELECTED, fighter, true, &sequence), Succeeds());
    ASSERT_TRUE(PlayUntil({client}, [&] { return client.TakeOutcome().sequence == sequence; }));
    ASSERT_TRUE(PlayUntil({client}, [&] {
      return client.stats().server_tick > until &&
             std::abs(client.Number(fighter, "Position.value.x") - start) > 1;
    }));
    EXPECT_EQ(client.stats().desyncs, 0);
    EXPECT_EQ(client.stats().reconnects, 0);
  }

  static bool AwaitDatagrams(const TestClient& client) {
    return PlayUntil({client}, [&] { return client.stats().uses_datagrams != 0; });
  }

  void ExpectToStayOnTheStream(TestClient& client) const {
    ASSERT_THAT(Join(client.Set(TACTUS_OPTION_PLAYER, 1), "arena"), Succeeds());
    ASSERT_NO_FATAL_FAILURE(Play(client));
    EXPECT_FALSE(client.stats().uses_datagrams);
    EXPECT_EQ(client.stats().fallbacks, 0);
  }
};

TEST_F(DatagramsTest, GhostLockstepAndRollbackClientsPlayByDatagram) {
  Serve("arena", ArenaScene());
  for (const int mode : {TACTUS_MODE_GHOST, TACTUS_MODE_LOCKSTEP, TACTUS_MODE_ROLLBACK}) {
    SCOPED_TRACE(mode);
    TestClient client;
    ASSERT_THAT(Join(client.Set(TACTUS_OPTION_MODE, mode).Set(TACTUS_OPTION_PLAYER, mode), "arena"),
                Succeeds());
    ASSERT_TRUE(AwaitDatagrams(client));
    const tactus_stats before = client.stats();
    ASSERT_NO_FATAL_FAILURE(Play(client));
    // A busy machine can stall for long enough to cause a fallback.
    EXPECT_TRUE(AwaitDatagrams(client));
    EXPECT_LT(client.stats().datagram_loss, 0.5);
    // Each packet has at least a number and a tag.
    EXPECT_GT(client.stats().bytes_sent, before.bytes_sent + 5 * 20);
    EXPECT_GT(client.stats().bytes_received, before.bytes_received + 5 * 20);
    EXPECT_THAT(tactus_leave(client), Succeeds());
    EXPECT_FALSE(client.stats().uses_datagrams);
  }
}

TEST_F(DatagramsTest, ARelayClientPlaysByDatagram) {
  WriteFile("relay.yaml", "play: {modes: [relay]}");
  Serve("relay", "relay.yaml");
  TestClient client;
  ASSERT_THAT(Join(client.Set(TACTUS_OPTION_MODE, TACTUS_MODE_RELAY).Set(TACTUS_OPTION_PLAYER, 1), "relay"),
              Succeeds());
  ASSERT_TRUE(AwaitDatagrams(client));
  ASSERT_THAT(tactus_relay_send_input(client, "x", 1), Succeeds());
  EXPECT_TRUE(PlayUntil({client}, [&] {
    tactus_relay_news news{};
    EXPECT_THAT(tactus_relay_get_news(client, &news), Succeeds());
    return client.stats().uses_datagrams && news.tick_count > 0 && news.ticks[0].input_count > 0 &&
           news.ticks[0].inputs[0].size == 1;
  }));
}

TEST_F(DatagramsTest, AClientWithTheOptionOffStaysOnTheStream) {
  Serve("arena", ArenaScene());
  TestClient client;
  ExpectToStayOnTheStream(client.Set(TACTUS_OPTION_DATAGRAMS, 0));
}

TEST_F(DatagramsTest, AClientOfAServerWithNoUdpStaysOnTheStream) {
  Serve("arena", ArenaScene(), "--udp off");
  TestClient client;
  ExpectToStayOnTheStream(client);
}

TEST_F(DatagramsTest, TheyGoToTheHostThatTheServerAdvertises) {
  Serve("arena", ArenaScene(), "--udp 127.0.0.2:0 --udp-advertise 127.0.0.2");
  TestClient client;
  ASSERT_THAT(Join(client, "arena"), Succeeds());
  EXPECT_TRUE(AwaitDatagrams(client));
}

TEST_F(DatagramsTest, KeepAliveAloneBringsTheLaneUp) {
  Serve("arena", ArenaScene());
  TestClient client;
  ASSERT_THAT(tactus_connect(client.SetText(TACTUS_OPTION_WORLD, "arena"), web_url_.c_str()), Succeeds());
  EXPECT_TRUE(PlayUntil({}, [&] {
    EXPECT_THAT(tactus_keep_alive(client, tactus_now_ms()), Succeeds());
    return client.stats().uses_datagrams != 0;
  }));
}

TEST_F(DatagramsTest, ASilentServerCausesAFallbackAndTheLaneComesBack) {
  Serve("arena", ArenaScene());
  TestClient client;
  ASSERT_THAT(Join(client.Set(TACTUS_OPTION_PLAYER, 1), "arena"), Succeeds());
  ASSERT_TRUE(AwaitDatagrams(client));
  server_->Signal(SIGSTOP);
  EXPECT_TRUE(
      PlayUntil({client}, [&] { return client.stats().fallbacks > 0 && !client.stats().uses_datagrams; }));
  server_->Signal(SIGCONT);
  EXPECT_TRUE(AwaitDatagrams(client));
}

TEST_F(DatagramsTest, ANewStreamGetsANewLane) {
  Serve("arena", ArenaScene());
  TestClient client;
  ASSERT_THAT(Join(client.Set(TACTUS_OPTION_PLAYER, 1), "arena"), Succeeds());
  ASSERT_TRUE(AwaitDatagrams(client));
  RestartServer("--web " + web_url_.substr(web_url_.rfind('/') + 1));
  EXPECT_TRUE(
      PlayUntil({client}, [&] { return client.stats().reconnects > 0 && client.stats().uses_datagrams; }));
}

// A program can then unload the library.
TEST_F(DatagramsTest, DestroyingTheLastClientEndsTheLibrarysThreads) {
  const auto count_threads = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
  };
  Serve("arena", ArenaScene());
  std::ptrdiff_t while_playing = 0;
  {
    TestClient first, second;
    for (TestClient* client : {&first, &second}) {
      ASSERT_THAT(Join(*client, "arena"), Succeeds());
      ASSERT_TRUE(AwaitDatagrams(*client));
    }
    while_playing = count_threads();
  }
  // Each WebSocket has a thread, and the UDP sockets share one. Linux can list a joined thread a moment
  // longer.
  EXPECT_TRUE(PlayUntil({}, [&] { return count_threads() == while_playing - 3; }));
}

TEST(InputDelayOptionsTest, EachHasItsRange) {
  const TestClient client;
  EXPECT_THAT(tactus_set_option_integer(client, TACTUS_OPTION_MAX_ROLLBACK, 0), Succeeds());
  EXPECT_THAT(tactus_set_option_integer(client, TACTUS_OPTION_MAX_ROLLBACK, 129),
              Fails(TACTUS_INVALID_ARGUMENT, "from 0 to 128"));
  for (const double good : {0, 1000})
    EXPECT_THAT(tactus_set_option_number(client, TACTUS_OPTION_MAX_INPUT_DELAY_MS, good), Succeeds());
  for (const double bad : {-1.0, 1000.5, std::nan("")}) {
    EXPECT_THAT(tactus_set_option_number(client, TACTUS_OPTION_MAX_INPUT_DELAY_MS, bad),
                Fails(TACTUS_INVALID_ARGUMENT, "from 0 to 1000"));
  }
}

}  // namespace
}  // namespace tactus::e2e
