// The stock command, as a browser meets it.
#include "absl/strings/str_cat.h"
#include "tests/e2e/harness.h"
#include "tests/web/web_fixture.h"

namespace tactus::testing {
namespace {

using e2e::JsonValue;
using e2e::Prints;
using ::testing::AllOf;
using ::testing::IsSupersetOf;

class DemoTest : public e2e::ServerTest {
 protected:
  // Takes the addresses from what a person reads.
  void StartDemo() {
    LaunchServer("--demo --web 127.0.0.1:0");
    std::string text;
    for (auto line = server_->ReadLine(); line && !line->starts_with("Ctrl-C"); line = server_->ReadLine()) {
      if (line->starts_with("gRPC:")) address_ = line->substr(line->rfind(' ') + 1);
      if (line->starts_with("Console:")) route_.port = PortOf(*line);
      absl::StrAppend(&text, *line, "\n");
    }
    ASSERT_THAT(text,
                HasSubstr(absl::StrCat("Open http://127.0.0.1:", route_.port, " to watch, and to play")));
  }

  std::unique_ptr<WebPeer> JoinArena(const v1::PlayRequest& hello) const {
    auto peer = std::make_unique<WebPeer>(route_);
    EXPECT_EQ(peer->Upgrade().status, 101);
    peer->Send(hello);
    return peer;
  }

  Route route_;
};

// Reads until a snapshot has that player's fighter.
bool SeesFighterOf(WebPeer& peer, int player) {
  for (int count = 0; count < 1800 && !::testing::Test::HasFailure(); ++count) {
    const v1::PlaySnapshot snapshot = NextSnapshot(peer);
    Acknowledge(peer, snapshot);
    for (const v1::Ghost& ghost : snapshot.plain().ghosts()) {
      if (!ghost.components().contains("Avatar")) continue;
      if (ghost.components().at("Avatar").fields().fields().at("player").number_value() == player)
        return true;
    }
  }
  return false;
}

TEST_F(DemoTest, TheConsoleAndTheExamplesAreInTheBinary) {
  ASSERT_NO_FATAL_FAILURE(StartDemo());
  WebPeer browser(route_);
  EXPECT_THAT(browser.Ask("GET", "/").body, AllOf(HasSubstr("console.js"), HasSubstr("console.css")));
  for (const char* path : {"/console.js", "/console.css", "/icon.svg"})
    EXPECT_EQ(browser.Ask("GET", path).status, 200) << path;

  const JsonValue examples = JsonValue::Parse(browser.Ask("GET", "/examples.json").body);
  ASSERT_THAT(examples.Texts("name"),
              IsSupersetOf({"arena", "flock", "football", "hive", "platformer", "playground"}));
  for (const JsonValue& example : examples.items())
    WriteFile("served/" + example["name"].text() + ".yaml", example["scene"].text());
  EXPECT_EQ(ReadFile("served/flock.yaml"), ReadFile("flock.yaml"));
  const std::string hash = TactusJson("run served/arena.yaml --ticks 3000")["hash"].text();
  EXPECT_THAT(ReadFile("examples/arena/arena.hashes"), HasSubstr("arena.yaml 3000 " + hash + " "));
}

TEST_F(DemoTest, TwoBrowsersMeetInTheArenaAndKeepTheirSeatsAcrossARestart) {
  ASSERT_NO_FATAL_FAILURE(StartDemo());
  EXPECT_EQ(CallJson("entity list arena --with Bot").size(), 6);
  auto first = JoinArena(Hello("arena", 1));
  ASSERT_TRUE(SeesFighterOf(*first, 1));
  auto second = JoinArena(Hello("arena", 2));
  ASSERT_TRUE(SeesFighterOf(*second, 1));
  ASSERT_TRUE(SeesFighterOf(*first, 2));
  v1::PlayRequest turn;
  (*turn.mutable_input()->mutable_fields()->mutable_fields())["aim"].set_number_value(45);
  first->Send(turn);
  EXPECT_TRUE(Eventually([&] {
    const JsonValue fighter = CallJson("entity list arena --with Avatar")[0]["id"];
    const JsonValue parts = CallJson(absl::StrCat("entity get arena ", fighter.integer()))["components"];
    return parts["Intent"]["controls"]["aim"].number() == 45;
  }));

  const int64_t tick = CallJson("world get arena")["tick"].integer();
  EXPECT_THAT(StopServer(), Prints(""));
  ASSERT_NO_FATAL_FAILURE(StartDemo());
  v1::PlayRequest again = Hello("arena", 2);
  again.mutable_hello()->set_resuming(true);
  EXPECT_TRUE(SeesFighterOf(*JoinArena(again), 2));
  EXPECT_GE(CallJson("world get arena")["tick"].integer(), tick);
}

TEST_F(DemoTest, TheArenaTakesBotsSurvivesAKillAndCanBeSavedForkedAndReplayed) {
  ASSERT_NO_FATAL_FAILURE(StartDemo());
  CallJson("world delete flock");
  EXPECT_EQ(CallJson("bots arena --mode rollback --seconds 0.5")["desyncs"].integer(), 0);
  // Or their leaving could be a later frame of a tick that is compared.
  ASSERT_TRUE(Eventually([&] { return CallJson("world get arena")["players"].size() == 0; }));
  CallJson("world pause arena");
  const JsonValue saved = CallJson("world step arena 50");
  CallJson("save create arena early");
  const std::string hash = CallJson("world step arena 50")["hash"].text();
  StopServer(SIGKILL);
  StartServer();
  EXPECT_EQ(CallJson("world get arena")["hash"].text(), hash);
  const JsonValue fork = CallJson(absl::StrCat("world fork arena copy --tick ", saved["tick"].integer()));
  EXPECT_EQ(fork["hash"].text(), saved["hash"].text());
  CallJson("world replay arena match.replay");
  EXPECT_EQ(TactusJson("replay match.replay")["hash"].text(), hash);
  EXPECT_EQ(CallJson("save restore arena early")["hash"].text(), saved["hash"].text());
}

}  // namespace
}  // namespace tactus::testing
