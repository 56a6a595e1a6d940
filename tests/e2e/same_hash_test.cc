// One scene gives one hash, however it is run.

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

class SameHashTest : public ServerTest {
 protected:
  std::string RunHash(const std::string& arguments) const {
    return TactusJson("run " + arguments)["hash"].text();
  }
  std::string StepHash(const std::string& arguments) const {
    return CallJson("world step " + arguments)["hash"].text();
  }

  // After 300 ticks.
  std::string FlockHash() const {
    static const std::string kHash = RunHash("flock.yaml --ticks 300");
    return kHash;
  }
};

TEST_F(SameHashTest, RunGivesItWithoutSimdAndOnThreeThreads) {
  EXPECT_THAT(FlockHash(), testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_EQ(RunHash("flock.yaml --ticks 300 --simd off"), FlockHash());
  EXPECT_EQ(RunHash("flock.yaml --ticks 300 --threads 3"), FlockHash());
  EXPECT_NE(RunHash("flock.yaml --ticks 1"), FlockHash());
}

TEST_F(SameHashTest, TheServerGivesItAfterStepsAndAfterASaveARestartAndARestore) {
  StartServer();
  EXPECT_EQ(CallJson("world create flock flock.yaml --paused")["hash"].text(),
            RunHash("flock.yaml --ticks 0"));
  const std::string hash_at_100 = StepHash("flock 100");
  EXPECT_EQ(CallJson("save create flock early")["hash"].text(), hash_at_100);
  EXPECT_EQ(StepHash("flock 200"), FlockHash());

  RestartServer();
  EXPECT_EQ(CallJson("world get flock")["hash"].text(), FlockHash());
  const JsonValue restored = CallJson("save restore flock early");
  EXPECT_EQ(restored["tick"].integer(), 100);
  EXPECT_EQ(restored["hash"].text(), hash_at_100);
  EXPECT_EQ(restored["state"].text(), "paused");
  EXPECT_EQ(StepHash("flock 200"), FlockHash());
}

TEST_F(SameHashTest, TheHiveHolds401EntitiesAfter3000TicksEvenInStepsOfSeven) {
  const JsonValue run = TactusJson("run hive.yaml --ticks 3000");
  EXPECT_EQ(run["tick"].integer(), 3000);
  EXPECT_EQ(run["entities"].integer(), 401);

  StartServer("--max-step-ticks 7 --simd off");
  CallJson("world create hive hive.yaml --paused");
  const JsonValue stepped = CallJson("world step hive 3000");
  EXPECT_EQ(stepped["tick"].integer(), 3000);
  EXPECT_EQ(stepped["entities"].integer(), 401);
  EXPECT_EQ(stepped["hash"].text(), run["hash"].text());
  EXPECT_EQ(CallJson("entity list hive").size(), 401u);
}

TEST_F(SameHashTest, AWorldThatRunsByItselfWhileWatchedGivesIt) {
  StartServer();
  CallJson("world create hive hive.yaml");
  EXPECT_THAT(Call("watch hive --count 10"), Prints(testing::_));
  const JsonValue paused = CallJson("world pause hive");
  EXPECT_GE(paused["tick"].integer(), 9);
  EXPECT_EQ(paused["hash"].text(), RunHash("hive.yaml --ticks " + std::to_string(paused["tick"].integer())));
}

TEST_F(SameHashTest, IncludedFilesAndOtherEncodingsReachTheServer) {
  WriteFile("game/scene.yaml",
            "\xef\xbb\xbfinclude: [parts]\r\nspawn:\r\n  - {prototype: Rock, count: 3}\r\n");
  std::string utf16 = "\xff\xfe";
  for (const char ascii : std::string("- {type: entity, id: Rock, components: [{type: Position}]}\n")) {
    utf16 += {ascii, '\0'};
  }
  WriteFile("game/parts/rock.yml", utf16);
  StartServer();
  const JsonValue world = CallJson("world create rocks game/scene.yaml --paused");
  EXPECT_EQ(world["entities"].integer(), 3);
  EXPECT_EQ(world["hash"].text(), RunHash("game/scene.yaml --ticks 0"));
}

}  // namespace
}  // namespace tactus::e2e
