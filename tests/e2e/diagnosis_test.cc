// `synctest`, `diff` and `run --save`.

#include "absl/strings/str_cat.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

class DiagnosisTest : public CommandTest {
 protected:
  // Writes NAME.yaml, and saves its tick 0 as NAME.
  void SaveRock(const std::string& name, const std::string& at, const std::string& more = "") const {
    WriteFile(name + ".yaml", absl::StrCat("spawn: [{prototype: Rock, at: ", at, "}]\n",
                                           "prototypes:\n- type: entity\n  id: Rock\n", more));
    ASSERT_EQ(Tactus(absl::StrCat("run ", name, ".yaml --ticks 0 --save ", name)).exit_code, 0);
  }
};

TEST_F(DiagnosisTest, SynctestPassesASoundScene) {
  EXPECT_THAT(Tactus("synctest hive.yaml --ticks 60"), Prints(StartsWith("No desync in 60 ticks (")));
  EXPECT_EQ(TactusJson("synctest hive.yaml --ticks 5 --depth 1 --players 9 --seed 3")["tick"].integer(), 5);
  EXPECT_THAT(Tactus("synctest hive.yaml --ticks 5 --depth 0"), IsUsageError("--depth must be from 1 to 64"));
  EXPECT_THAT(Tactus("synctest missing.yaml --ticks 5"), FailsWith("NOT_FOUND", "missing.yaml"));
}

TEST_F(DiagnosisTest, SynctestLocatesAStaticCounter) {
  UseProgram("tests/e2e/broken");
  SaveRock("a", "[0, 0]");
  const Outcome text = Tactus("synctest a.yaml --ticks 20");
  EXPECT_EQ(text.exit_code, 1);
  EXPECT_EQ(text.err, "");
  EXPECT_THAT(Lines(text.out),
              ElementsAre("Desync at tick 5, in system Drift",
                          "  Rock (Rock, 1) Position.value.y: 0.5 (first run) vs 1 (second world)",
                          StartsWith("Likely cause: a static or global variable")));
  const Outcome json = Tactus("synctest a.yaml --ticks 20 --players 0 --json");
  EXPECT_EQ(json.exit_code, 1);
  EXPECT_THAT(json.out, HasSubstr(R"("desync":{"tick":5,"system":"Drift","check":"twin",)"));
  EXPECT_THAT(json.out, HasSubstr(R"json([{"entity":1,"name":"Rock (Rock, 1)","component":"Position",)json"
                                  R"("field":"value.y","left":"0.5","right":"1"}])"));
}

TEST_F(DiagnosisTest, SynctestCountsCommandsAndFailsOnOneThatIsNeverAccepted) {
  UseProgram("tests/e2e/broken");
  WriteFile("empty.yaml", "");
  const Outcome text = Tactus("synctest empty.yaml --ticks 60");
  EXPECT_EQ(text.exit_code, 1);
  EXPECT_THAT(Lines(text.out),
              ElementsAre(StartsWith("No desync in 60 ticks"), StartsWith("ClearMarker: "),
                          StartsWith("Redeem: 0 accepted, "), StartsWith("ResetMarkers: "),
                          StartsWith("SetMarker: 0 accepted, "),
                          MatchesRegex("The command Redeem was never accepted.*: the shop is shut"),
                          HasSubstr("MayAlwaysBeRefused")));
  EXPECT_THAT(Tactus("synctest empty.yaml --ticks 60 --json").out,
              HasSubstr(R"("untested":"The command Redeem)"));

  const JsonValue redeem = TactusJson("synctest empty.yaml --ticks 60 --allow-refused Redeem")["commands"][1];
  EXPECT_EQ(redeem["accepted"].integer(), 0);
  EXPECT_GT(redeem["refused"].integer(), 5);
  EXPECT_EQ(redeem["last_refusal"].text(), "the shop is shut");
  EXPECT_THAT(Tactus("synctest empty.yaml --ticks 60 --allow-refused Redeam"),
              IsUsageError("did you mean 'Redeem'"));
}

TEST_F(DiagnosisTest, DiffIsSilentOnEqualSaves) {
  Tactus("run hive.yaml --ticks 50 --save a");
  Tactus("run hive.yaml --ticks 50 --save b --threads 2 --simd off");
  EXPECT_THAT(Tactus("diff a b"), Prints(""));
  EXPECT_EQ(TactusJson("diff a b")["total"].integer(), 0);
}

TEST_F(DiagnosisTest, DiffNamesSettingsPrototypesAndFields) {
  SaveRock("a", "[1, 2]");
  SaveRock("b", "[1, 2.5]", "  name: Pebble\ntick_rate: 60\n");
  const Outcome outcome = Tactus("diff a b");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(Lines(outcome.out), ElementsAre("Settings.tick_rate: 30 (a) vs 60 (b)",
                                              R"(prototype Rock name: "" (a) vs "Pebble" (b))",
                                              "Rock (Rock, 1) Position.value.y: 2 (a) vs 2.5 (b)"));
  EXPECT_THAT(Lines(Tactus("diff a b --max-differences 2").out),
              ElementsAre(StartsWith("Settings"), StartsWith("Rock"), "1 difference is not listed"));
  EXPECT_THAT(Tactus("diff a b --json").out, StartsWith(R"({"total":3,"differences":[{"entity":null,)"));
}

TEST_F(DiagnosisTest, DiffExitsWithTwoOnTrouble) {
  SaveRock("a", "[1, 2]");
  WriteFile("cut", ReadFile("a").substr(0, 40));
  WriteFile("empty", "");
  for (const auto& [file, cause] : {std::pair("missing", "NOT_FOUND: missing: "),
                                    {"cut", "DATA_LOSS: cut: "},
                                    {"a.yaml", "a.yaml: it is not a saved world"},
                                    {"empty", "empty: it is not a saved world"},
                                    {"examples", "cannot read it"}}) {
    const Outcome outcome = Tactus(absl::StrCat("diff a ", file));
    EXPECT_EQ(outcome.exit_code, 2) << file;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(DiagnosisTest, SaveNeverOverwritesTheSceneAndReportsAFailedWrite) {
  SaveRock("a", "[1, 2]");
  EXPECT_THAT(Tactus("run a.yaml --ticks 1 --save ./a.yaml"),
              IsUsageError("--save would overwrite the scene"));
  EXPECT_THAT(Tactus("run a.yaml --ticks 1 --save x --trace x"),
              IsUsageError("--save would overwrite the trace"));
  EXPECT_THAT(Tactus("run a.yaml --ticks 1 --save no/folder"), FailsWith("NOT_FOUND", "no/folder"));
}

}  // namespace
}  // namespace tactus::e2e
