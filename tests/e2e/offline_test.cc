// The commands that need no server.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST_F(CommandTest, EveryCommandThatTheHelpListsHasHelpOfItsOwn) {
  int commands = 0;
  for (const std::string& line : Lines(Tactus("--help").out)) {
    if (!line.starts_with("  ") || !absl::ascii_islower(line[2])) continue;
    const std::string command(
        absl::StripAsciiWhitespace(line.substr(0, line.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))));
    EXPECT_THAT(Tactus("help " + command),
                Prints(AllOf(StartsWith("Usage: tactus " + command), HasSubstr("--json"))));
    ++commands;
  }
  EXPECT_GE(commands, 27);
  EXPECT_THAT(Tactus("--version"), Prints(StartsWith("tactus ")));
  EXPECT_EQ(TactusJson("--version")["rules_version"].integer(), 2);
}

TEST_F(CommandTest, AMistypedLineGetsItsCauseAndAUsageLine) {
  EXPECT_THAT(Tactus(""), IsUsageError("missing command"));
  EXPECT_THAT(Tactus("chekc hive.yaml"), IsUsageError("did you mean 'check'?"));
  EXPECT_THAT(Tactus("run hive.yaml"), IsUsageError("missing --ticks N"));
  EXPECT_THAT(Tactus("run '' --ticks 1"), IsUsageError("SCENE is empty"));
  EXPECT_THAT(Tactus("run hive.yaml --ticks -1"), IsUsageError("--ticks must be at least 0, not -1"));
  EXPECT_THAT(Tactus("run hive.yaml --ticks 1 --threads 0"), IsUsageError("--threads must be from 1 to 256"));
  EXPECT_THAT(Tactus("run hive.yaml --ticks 1 --paused"), IsUsageError("run has no flag '--paused'"));
}

TEST_F(CommandTest, ABadSceneIsNamedWithItsLine) {
  WriteFile("broken.yaml", "tick_rate: 30\nspawn: [\n");
  WriteFile("typo.yaml",
            "prototypes:\n  - type: entity\n    id: A\n    components:\n      - type: Postion\n");
  for (const std::string command : {"run --ticks 1 ", "check ", "prototypes "}) {
    EXPECT_THAT(Tactus(command + "missing.yaml"), FailsWith("NOT_FOUND", "missing.yaml"));
    EXPECT_THAT(Tactus(command + "broken.yaml"), FailsWith("INVALID_ARGUMENT", "broken.yaml:"));
    EXPECT_THAT(Tactus(command + "typo.yaml"),
                AllOf(FailsWith("INVALID_ARGUMENT", "typo.yaml:5:"),
                      FailsWith("INVALID_ARGUMENT", "did you mean 'Position'?")));
  }
}

TEST_F(CommandTest, AnErrorCannotActOnTheTerminal) {
  const Outcome outcome = Tactus("check $'\\e[2Jgone.yaml'");
  EXPECT_THAT(outcome, FailsWith("NOT_FOUND", "\\x1b[2Jgone.yaml"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\x1b")));
}

TEST_F(CommandTest, CheckCountsWhatItRead) {
  const JsonValue checked = TactusJson("check flock.yaml hive.yaml");
  EXPECT_EQ(checked["scenes"].integer(), 2);
  EXPECT_EQ(checked["prototypes"].integer(), 4);
  EXPECT_THAT(Tactus("check hive.yaml"), Prints("No faults in 1 file: 1 scene, 2 prototypes.\n"));
}

TEST_F(CommandTest, PrototypesAppliesInheritanceAndCanLeaveComponentsUnchecked) {
  EXPECT_EQ(TactusJson("prototypes flock.yaml")["Starling"]["MaxSpeed"]["value"].number(), 8);
  WriteFile("foreign/crowbar.yml",
            "- type: entity\n  id: Crowbar\n  components:\n  - type: Tool\n    speed: 1.50\n");
  EXPECT_THAT(Tactus("prototypes foreign"), FailsWith("INVALID_ARGUMENT", "Tool"));
  EXPECT_EQ(TactusJson("prototypes foreign --no-check")["Crowbar"]["Tool"]["speed"].text(), "1.50");
}

TEST_F(CommandTest, TheTraceHasRoundedThousandthsOfPositionedEntities) {
  WriteFile("scene.yaml", R"(
tick_rate: 10
prototypes:
  - {type: entity, id: Idea}
  - {type: entity, id: Rock, components: [{type: Position}]}
  - {type: entity, id: Ball, components: [{type: Position}, {type: Velocity, value: [5, 0]}]}
spawn:
  - {prototype: Rock, at: [0.0126, -0.0126]}
  - {prototype: Idea}
  - {prototype: Ball, at: [-1, 1000000]}
)");
  TactusJson("run scene.yaml --ticks 2 --trace trace.csv");
  EXPECT_THAT(Lines(ReadFile("trace.csv")), ElementsAre("tick,id,x,y", "1,1,13,-13", "1,3,-500,1000000000",
                                                        "2,1,13,-13", "2,3,0,1000000000"));
}

TEST_F(CommandTest, TheTraceIsInOrderOfIdWhileSlotsAreReused) {
  WriteFile("scene.yaml", R"(
prototypes:
  - {type: entity, id: Spark, components: [{type: Position}, {type: Lifetime, duration: 250ms}]}
  - {type: entity, id: Fire, components: [{type: Position}, {type: Spawner, prototype: Spark, interval: 100ms}]}
spawn:
  - {prototype: Spark, count: 5}
  - {prototype: Fire, count: 100}
)");
  const int64_t entities = TactusJson("run scene.yaml --ticks 100 --trace trace.csv")["entities"].integer();
  std::vector<std::pair<int64_t, int64_t>> rows;
  for (const std::string& line : Lines(ReadFile("trace.csv"))) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    ASSERT_EQ(cells.size(), 4u) << line;
    if (cells[0] != "tick") rows.emplace_back(std::stoll(cells[0]), std::stoll(cells[1]));
  }
  ASSERT_FALSE(rows.empty());
  EXPECT_TRUE(std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end());
  EXPECT_GT(rows.back().second, int64_t{1} << 32) << "no slot was reused";
  EXPECT_EQ(std::ranges::count(rows, 100, [](const auto& row) { return row.first; }), entities);
}

TEST_F(CommandTest, AFailedWriteIsAFailure) {
  const std::string run = "run hive.yaml --ticks 10 ";
  EXPECT_THAT(Tactus(run + ">/dev/full"), FailsWith("RESOURCE_EXHAUSTED", "cannot write to standard output"));
  EXPECT_THAT(Tactus(run + "--trace /dev/full"),
              FailsWith("RESOURCE_EXHAUSTED", "cannot write to /dev/full"));
  EXPECT_THAT(Tactus(run + "--trace nowhere/trace.csv"), FailsWith("NOT_FOUND", "nowhere/trace.csv"));
  EXPECT_THAT(Tactus(run + "--trace trace.csv >&-"), FailsWith("FAILED_PRECONDITION", "standard output"));
}

TEST_F(CommandTest, ARunThatCannotStartOverwritesNothing) {
  WriteFile("trace.csv", "precious");
  EXPECT_THAT(Tactus("run missing.yaml --ticks 1 --trace trace.csv"), FailsWith("NOT_FOUND", "missing.yaml"));
  EXPECT_EQ(ReadFile("trace.csv"), "precious");
  EXPECT_THAT(Tactus("run hive.yaml --ticks 1 --trace ./hive.yaml"),
              IsUsageError("would overwrite the scene"));
  EXPECT_THAT(ReadFile("hive.yaml"), HasSubstr("Spawner"));
}

TEST_F(CommandTest, RelativePathsMeanTheUsersFolderUnderBazelRun) {
  EXPECT_THAT(Shell("export BUILD_WORKING_DIRECTORY=$PWD; cd bazel-bin; ./tactus run hive.yaml --ticks 1 "
                    "--trace t.csv"),
              Prints(HasSubstr("HASH")));
  EXPECT_EQ(ReadFile("t.csv"), "tick,id,x,y\n1,1,0,0\n");
}

}  // namespace
}  // namespace tactus::e2e
