#include <chrono>
#include <set>
#include <thread>

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

// Bots play until they are interrupted, and tests wait for the world, so a slow machine only takes longer.
class BotsTest : public ServerTest {
 protected:
  void Host(const std::string& scene) {
    ASSERT_NO_FATAL_FAILURE(StartServer());
    ASSERT_THAT(Call("world create w " + scene), Prints(testing::_));
  }
  void HostWith(const std::string& play_settings) {
    WriteFile("scene.yaml", "play: " + play_settings);
    Host("scene.yaml");
  }

  template <class Condition>
  JsonValue AwaitWorld(Condition holds) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (true) {
      JsonValue world = CallJson("world get w");
      if (holds(world)) return world;
      if (std::chrono::steady_clock::now() > deadline) {
        ADD_FAILURE() << "waited in vain: " << Call("world get w");
        return world;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }
  JsonValue AwaitPlayers(size_t count) const {
    return AwaitWorld([&](const JsonValue& world) { return world["players"].size() == count; });
  }
  void AwaitTicks(int64_t count) const {
    const int64_t tick = CallJson("world get w")["tick"].integer() + count;
    AwaitWorld([&](const JsonValue& world) { return world["tick"].integer() >= tick; });
  }
};

TEST_F(BotsTest, AllThreeModesShareAnArenaOnASlowNetworkWithNoDesync) {
  UseProgram("examples/arena/arena");
  ASSERT_NO_FATAL_FAILURE(Host("examples/arena/arena.yaml"));
  const std::string bots = "bots w --json --count 2 --rtt-ms 150 --jitter-ms 30 --mode ";
  const auto lockstep_bots = StartCall(bots + "lockstep");
  const auto rollback_bots = StartCall(bots + "rollback");
  const auto ghost_bots = StartCall(bots + "ghost");
  EXPECT_THAT(AwaitPlayers(6)["players"].Texts("mode"),
              UnorderedElementsAre("lockstep", "lockstep", "rollback", "rollback", "ghost", "ghost"));
  AwaitTicks(90);

  const JsonValue lockstep = Interrupt(*lockstep_bots);
  const JsonValue rollback = Interrupt(*rollback_bots);
  const JsonValue ghost = Interrupt(*ghost_bots);
  std::set<int64_t> players;
  for (const JsonValue& report : {lockstep, rollback, ghost}) {
    for (const int64_t player : report["bots"].Integers("id")) players.insert(player);
    EXPECT_EQ(report["desyncs"].integer(), 0);
    EXPECT_GT(report["ticks"].integer(), 0);
    EXPECT_GT(report["inputs"].integer(), 2);
    EXPECT_GE(report["round_trip_ms"].integer(), 120);
    EXPECT_GT(report["bytes_received"].integer(), 0);
  }
  EXPECT_EQ(players.size(), 6);
  EXPECT_GT(lockstep["hash_checks"].integer(), 0);
  EXPECT_EQ(lockstep["rollbacks"].integer(), 0);
  EXPECT_GT(rollback["hash_checks"].integer(), 0);
  EXPECT_GT(rollback["rollbacks"].integer(), 0);
  EXPECT_GT(rollback["resimulated_ticks"].integer(), 0);
  EXPECT_EQ(AwaitPlayers(0)["desync_count"].integer(), 0);
}

TEST_F(BotsTest, TheyGuessWrongEvenInAWorldWithNoPlayerBodies) {
  ASSERT_NO_FATAL_FAILURE(Host("hive.yaml"));
  const auto bots = StartCall("bots w --json --count 3 --rtt-ms 50");
  AwaitPlayers(3);
  AwaitTicks(45);
  const JsonValue report = Interrupt(*bots);
  EXPECT_GT(report["rollbacks"].integer(), 0);
  EXPECT_EQ(report["desyncs"].integer(), 0);
}

TEST_F(BotsTest, TheyTakeFreeSeatsAndLeaveWhenTheTimeIsUp) {
  ASSERT_NO_FATAL_FAILURE(HostWith("{max_players: 3, pause_when_empty: true}"));
  EXPECT_THAT(Call("world get w"), Prints(HasSubstr(" idle ")));
  const auto seated = StartCall("bots w --json --first-player 1 --mode ghost");
  AwaitPlayers(1);
  EXPECT_THAT(Call("world get w"), Prints(HasSubstr("\nPlayers: 1 (ghost)\n")));
  EXPECT_THAT(Call("bots w --first-player 1"), FailsWith("ALREADY_EXISTS", "player 1 cannot join"));
  EXPECT_THAT(Call("bots w --count 2 --seconds 0.1"),
              Prints(ContainsRegex("^PLAYER +TICKS .*\n0 .*\n2 .*\nall .*\n2 bots joined in ")));
  AwaitPlayers(1);
  const Outcome too_many = Call("bots w --count 3");
  EXPECT_EQ(too_many.exit_code, 1);
  EXPECT_THAT(too_many.err, AllOf(HasSubstr("RESOURCE_EXHAUSTED"), HasSubstr("cannot join")));
  EXPECT_THAT(Interrupt(*seated)["bots"].Integers("id"), ElementsAre(1));
}

TEST_F(BotsTest, ADesyncIsLocatedAndFailsTheCommand) {
  UseProgram("tests/e2e/broken");
  ASSERT_NO_FATAL_FAILURE(Host("hive.yaml"));
  AwaitTicks(10);
  const auto bots = StartCall("bots w --json --mode lockstep");
  AwaitWorld(
      [&](const JsonValue&) { return Call("world log w").out.find("reports: desync") != std::string::npos; });
  bots->Signal(SIGTERM);
  const Outcome outcome = bots->Finish();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, AllOf(ContainsRegex("player 0: desync .*Position.value.y"),
                                 HasSubstr("DATA_LOSS: 1 of 1 bots had a desync")));
  const JsonValue report = JsonValue::Parse(outcome.out);
  EXPECT_GT(report["desyncs"].integer(), 0);
  EXPECT_THAT(report["bots"][0]["desync_reports"][0].text(), HasSubstr("Position.value.y"));
  EXPECT_THAT(Call("world get w"), Prints(ContainsRegex("\nDesyncs: [1-9]")));
}

TEST_F(BotsTest, LostBotsAreReportedAndFailTheCommand) {
  ASSERT_NO_FATAL_FAILURE(Host("hive.yaml"));
  const auto bots = StartCall("bots w --json --count 2");
  AwaitPlayers(2);
  AwaitTicks(30);
  CallJson("world delete w");
  const Outcome outcome = bots->Finish();
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("NOT_FOUND: lost 2 of 2 bots"));
  EXPECT_THAT(JsonValue::Parse(outcome.out)["bots"][1]["error"].text(), HasSubstr("deleted"));
}

TEST_F(BotsTest, AnEndedMatchShowsItsResult) {
  ASSERT_NO_FATAL_FAILURE(HostWith("{time_limit: 100ms}"));
  const JsonValue world = AwaitWorld([](const JsonValue& now) { return now["state"].text() == "ended"; });
  EXPECT_THAT(Call("world get w"),
              Prints(AllOf(HasSubstr(" ended "),
                           HasSubstr("\nResult: no winner (" + world["result"]["reason"].text() + ")\n"))));
}

TEST_F(BotsTest, ProxyVariablesAreIgnoredForLoopback) {
  ASSERT_NO_FATAL_FAILURE(Host("hive.yaml"));
  EXPECT_THAT(Shell("grpc_proxy=http://" + metrics_address_ +
                    " bazel-bin/tactus bots w --seconds 0.1 --server " + address_),
              Prints(HasSubstr("1 bot joined")));
}

TEST_F(BotsTest, ARefusalNamesItsCause) {
  ASSERT_NO_FATAL_FAILURE(HostWith("{modes: [lockstep]}"));
  EXPECT_THAT(Call("bots nowhere"), FailsWith("NOT_FOUND", "nowhere"));
  EXPECT_THAT(Call("bots w --count 4 --mode ghost"),
              FailsWith("FAILED_PRECONDITION", "does not allow ghost"));
  EXPECT_THAT(Call("bots w --mode relay"), IsUsageError("--mode"));
  EXPECT_THAT(Call("bots w --count 0"), IsUsageError("--count must be from 1 to 1024"));
  EXPECT_THAT(Call("bots w --seconds 0"), IsUsageError("--seconds must be above 0"));
  EXPECT_THAT(Call("bots w --rtt-ms=-1"), IsUsageError("--rtt-ms"));
  EXPECT_THAT(Call("bots w --first-player 9223372036854775807"), IsUsageError("--first-player"));
  UseProgram("examples/arena/arena");
  EXPECT_THAT(Call("bots w --mode lockstep"), FailsWith("FAILED_PRECONDITION", "the same game"));
}

}  // namespace
}  // namespace tactus::e2e
