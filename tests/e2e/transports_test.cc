// Bots over each transport, through real sockets.
#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

class TransportsTest : public ServerTest {
 protected:
  void Host(const std::string& flags, const std::string& scene = "examples/scenes/playground.yaml") {
    ASSERT_NO_FATAL_FAILURE(StartServer(flags));
    ASSERT_THAT(Call("world create w " + scene), Prints(testing::_));
  }

  // Waits until the clients, in order of player, are on these transports.
  void AwaitTransports(const std::vector<std::string>& wanted) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    std::vector<std::string> found;
    while (found != wanted && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      found = CallJson("world get w")["stats"]["clients"].Texts("transport");
    }
    EXPECT_EQ(found, wanted);
  }
};

TEST_F(TransportsTest, BotsOfEachTransportShareAWorldAndGetWorldTellsThemApart) {
  UseProgram("examples/arena/arena");
  ASSERT_NO_FATAL_FAILURE(Host("--web 127.0.0.1:0", "examples/arena/arena.yaml"));
  const auto udp = StartCall("bots w --json --first-player 0");
  const auto grpc = StartCall("bots w --json --first-player 1 --transport grpc --mode ghost");
  AwaitTransports({"udp", "grpc"});
  const auto web =
      StartShell(absl::StrCat("exec bazel-bin/tactus bots w --json --transport websocket --server ",
                              absl::StripPrefix(web_url_, "http://")));
  AwaitTransports({"udp", "grpc", "websocket"});
  EXPECT_EQ(Interrupt(*web)["bots"][0]["id"].integer(), 2);
  EXPECT_EQ(Interrupt(*grpc)["on_udp"].integer(), 0);
  EXPECT_EQ(Interrupt(*udp)["desyncs"].integer(), 0);
}

TEST_F(TransportsTest, SnapshotsOfSeveralPacketsArriveFromAServerOnEveryAddress) {
  WriteFile("crowd.yaml", R"(
dimensions: 2
prototypes:
  - {type: entity, id: A, components: [{type: Position}, {type: Velocity}, {type: Wander}, {type: MaxSpeed}, {type: Ghost}]}
spawn: [{prototype: A, count: 3000, area: {min: [0, 0], max: [500, 500]}}]
)");
  ASSERT_NO_FATAL_FAILURE(Host("--udp 0.0.0.0:0 --udp-advertise 127.0.0.2", "crowd.yaml"));
  const JsonValue bots = CallJson("bots w --mode ghost --seconds 3");
  EXPECT_GT(bots["ticks"].integer(), 30);
  EXPECT_EQ(bots["on_udp"].integer(), 1);
  EXPECT_GT(bots["bytes_received"].integer(), 30 * 2400);
}

TEST_F(TransportsTest, ThinBotsPlayWithoutAWorld) {
  ASSERT_NO_FATAL_FAILURE(Host(""));
  for (const std::string mode : {"rollback", "ghost"}) {
    const JsonValue report = CallJson("bots w --count 2 --simulated 1 --seconds 2 --mode " + mode);
    const JsonValue thin = report["bots"][1];
    EXPECT_GT(thin["ticks"].integer(), 10);
    EXPECT_GT(thin["inputs"].integer(), 1);
    EXPECT_EQ(thin["hash_checks"].integer() + thin["resimulated_ticks"].integer(), 0);
    EXPECT_GT(report["resimulated_ticks"].integer(), 0);
  }
}

TEST_F(TransportsTest, WithLossAndAFixedDelayBotsPlayOnWithNoDesync) {
  ASSERT_NO_FATAL_FAILURE(Host(""));
  const JsonValue bots =
      CallJson("bots w --count 2 --seconds 3 --rtt-ms 80 --loss 10 --input-delay 4 --max-rollback 30");
  EXPECT_GE(bots["input_delay"].integer(), 4);
  EXPECT_GT(bots["hash_checks"].integer(), 0);
  EXPECT_EQ(bots["desyncs"].integer(), 0);
  EXPECT_THAT(Call("bots w --loss 51"), IsUsageError("--loss must be from 0 to 50"));
}

}  // namespace
}  // namespace tactus::e2e
