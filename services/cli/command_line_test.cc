#include "services/cli/command_line.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/cli/variables.h"

namespace tactus::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// The test's commands return what they were given, as the message of an error.
absl::Status Boil(const Invocation& call) { return absl::UnknownError(absl::StrJoin(call.arguments, " ")); }

struct BrewFlags {
  int64_t cups = 1;
  bool no_milk = false;
  std::string size = "small";
  std::string note;

  void Declare(FlagSet& flags) {
    flags.Add("--cups N", &cups, "How many cups").InRange(-5, 100);
    flags.Add("--no-milk", &no_milk, "Leave the milk out");
    flags.Add("--size small|large", &size, "How much");
    flags.Add("--note TEXT", &note, "For the waiter");
  }
};

absl::Status Brew(const Invocation& call, const BrewFlags& flags) {
  return absl::UnknownError(absl::StrCat(flags.cups, " ", flags.size, flags.no_milk ? " black " : " white ",
                                         absl::StrJoin(call.arguments, "+"), flags.note));
}

struct PourFlags {
  int64_t cups = 0;

  void Declare(FlagSet& flags) { flags.Add("--cups N", &cups, "Cups to fill").Required(); }
};

absl::Status Pour(const Invocation&, const PourFlags& flags) {
  return absl::UnknownError(absl::StrCat(flags.cups));
}

absl::Status Version(const Invocation& call) {
  return absl::UnknownError(call.json ? "{version}" : "version");
}

class CommandLineTest : public testing::Test {
 protected:
  ~CommandLineTest() override {
    for (const char* name : variables_) unsetenv(name);
  }

  void SetVariable(const char* name, const char* value) {
    variables_.push_back(name);
    setenv(name, value, /*overwrite=*/1);
  }

  CommandLine Parse(std::string_view typed) {
    call_.emplace(Invocation{.out = out_});
    const std::vector<std::string> words = absl::StrSplit(typed, ' ', absl::SkipEmpty());
    return ParseCommandLine(commands_, Version, words, *call_);
  }

  std::string ResultOf(std::string_view typed) {
    const CommandLine line = Parse(typed);
    return line.status.ok() ? std::string(line.action(*call_).message()) : line.status.ToString();
  }

  std::string ErrorOf(std::string_view typed) {
    const absl::Status status = Parse(typed).status;
    EXPECT_TRUE(IsUsageError(status)) << typed;
    return std::string(NameVariables(status, call_->sources).message());
  }

  const std::vector<Subcommand> commands_ = {{"boil", "KETTLE...", "Boil water", Boil},
                                             {"tea brew", "LEAF [EXTRA...]", "Brew tea", Brew},
                                             {"tea pour", "", "Pour tea", Pour},
                                             {"tea weigh", "LEAF", "Weigh leaves", Boil}};
  Output out_ = Output::CreateFile("/dev/null").value();
  std::optional<Invocation> call_;
  std::vector<const char*> variables_;
};

TEST_F(CommandLineTest, TakesFlagsAnywhereAndInEitherSpelling) {
  for (const char* typed : {"tea brew green --cups 3 --no-milk", "--cups=3 tea --no-milk brew green",
                            "--no-milk=true --cups 3 tea brew green", "tea brew --no-milk --cups 3 -- green",
                            "--no-milk --cups 3 -- tea brew green"}) {
    EXPECT_EQ(ResultOf(typed), "3 small black green") << typed;
  }
  EXPECT_EQ(ResultOf("--note boil tea brew pour"), "1 small white pourboil");
}

TEST_F(CommandLineTest, TakesWordsAsTheyAreTyped) {
  EXPECT_EQ(ResultOf("boil -5 help ++ tea tea.pour [a,b] [] [[aa]] {} -- --help -h --"),
            "-5 help ++ tea tea.pour [a,b] [] [[aa]] {} --help -h --");
  EXPECT_EQ(ResultOf("tea brew a b -- --cups"), "1 small white a+b+--cups");
  EXPECT_EQ(ResultOf("tea weigh help"), "help");
  for (const std::string note : {"-1,-2", "-h", "[[]]", "{}", "a=b", "\"a\""}) {
    EXPECT_EQ(ResultOf("tea brew x --note " + note), "1 small white x" + note);
    EXPECT_EQ(ResultOf("tea brew x --note=" + note), "1 small white x" + note);
  }
  EXPECT_EQ(ResultOf("tea brew x --note=--json"), "1 small white x--json");
}

TEST_F(CommandLineTest, ReadsNumbersAsDecimalEvenWithLeadingZeros) {
  EXPECT_EQ(ResultOf("tea pour --cups -2"), "-2");
  EXPECT_EQ(ResultOf("tea pour --cups 010"), "10");
  EXPECT_EQ(ResultOf("tea pour --cups 0x10"), "16");
  EXPECT_EQ(ErrorOf("tea pour --cups 1,5"), "--cups takes a whole number, not '1,5'");
}

TEST_F(CommandLineTest, SuggestsTheNearestCommandOrFlag) {
  EXPECT_EQ(ErrorOf("tae brew"), "unknown command 'tae'; did you mean 'tea'?");
  EXPECT_EQ(ErrorOf("tea bwer x"), "unknown tea command 'bwer'");
  EXPECT_EQ(ErrorOf("tea brwe x"), "unknown tea command 'brwe'; did you mean 'brew'?");
  EXPECT_EQ(ErrorOf("tea brew x --no_milk"), "tea brew has no flag '--no_milk'; did you mean '--no-milk'?");
  EXPECT_EQ(ErrorOf("tea pour --cup 1"), "tea pour has no flag '--cup'; did you mean '--cups'?");
  EXPECT_EQ(ErrorOf("--mugs 2 tea pour"), "unknown flag '--mugs'");
}

TEST_F(CommandLineTest, RefusesTheFlagsOfOtherCommandsAndOfLibraries) {
  EXPECT_EQ(ErrorOf("boil x --cups 2"), "boil has no flag '--cups'");
  EXPECT_EQ(ErrorOf("boil x --flagfile=y"), "boil has no flag '--flagfile'");
  EXPECT_EQ(ErrorOf("boil ---x"), "boil has no flag '---x'");
}

TEST_F(CommandLineTest, NamesWhatIsMissingOrMalformed) {
  EXPECT_EQ(ErrorOf(""), "missing command");
  EXPECT_EQ(ErrorOf("tea"), "missing command");
  EXPECT_EQ(ErrorOf("boil"), "missing KETTLE");
  EXPECT_EQ(ErrorOf("tea pour"), "missing --cups N");
  EXPECT_EQ(ErrorOf("tea weigh a b"), "unexpected argument 'b'");
  EXPECT_EQ(ErrorOf("tea pour --cups 1 boil"), "unexpected argument 'boil'");
  for (const char* typed : {"tea pour --cups", "tea pour --cups --json", "tea brew --cups= 3"})
    EXPECT_EQ(ErrorOf(typed), "--cups needs a value");
  EXPECT_EQ(ErrorOf("tea brew x --no-milk="), "--no-milk needs a value");
  EXPECT_EQ(ErrorOf("tea pour --cups 1.5"), "--cups takes a whole number, not '1.5'");
  EXPECT_EQ(ErrorOf("tea brew x --cups 101"), "--cups must be from -5 to 100, not 101");
  EXPECT_EQ(ErrorOf("tea pour --cups 1 --cups 2"), "--cups is given more than once");
  EXPECT_EQ(ErrorOf("tea brew x --no-milk --no-milk=false"), "--no-milk is given more than once");
  EXPECT_EQ(ErrorOf("tea brew x --size huge"), "--size takes small or large, not 'huge'");
  EXPECT_EQ(ErrorOf("tea brew x --no-milk=2"), "--no-milk takes true or false, not '2'");
}

TEST_F(CommandLineTest, ReadsAVariableUnlessItIsEmptyOrTheFlagIsTyped) {
  SetVariable("TACTUS_CUPS", "07");
  SetVariable("TACTUS_NO_MILK", "Yes");
  SetVariable("TACTUS_SIZE", "");
  SetVariable("TACTUS_JSON", "1");
  EXPECT_EQ(ResultOf("tea pour"), "7");
  EXPECT_TRUE(call_->json);
  EXPECT_EQ(ResultOf("tea brew x"), "7 small black x");
  EXPECT_EQ(ResultOf("tea brew x --cups 2 --no-milk=false --json=no"), "2 small white x");
  EXPECT_FALSE(call_->json);
  SetVariable("TACTUS_NO_MILK", "false");
  EXPECT_EQ(ResultOf("tea brew x"), "7 small white x");
}

TEST_F(CommandLineTest, NamesAVariableWhoseValueIsBad) {
  SetVariable("TACTUS_SIZE", "huge");
  EXPECT_EQ(ErrorOf("tea brew x"), "TACTUS_SIZE takes small or large, not 'huge'");
  EXPECT_EQ(ResultOf("tea brew x --size large"), "1 large white x");
  SetVariable("TACTUS_CUPS", "101");
  EXPECT_EQ(ErrorOf("tea brew x"), "TACTUS_CUPS must be from -5 to 100, not 101");
  EXPECT_EQ(ResultOf("boil x"), "x");
}

TEST_F(CommandLineTest, WarnsOfAVariableThatLooksMisspelt) {
  SetVariable("TACTUS_NO_MLIK", "true");
  SetVariable("TACTUS_SOMETHING_ELSE", "true");
  EXPECT_EQ(ResultOf("tea brew x"), "1 small white x");
  EXPECT_THAT(call_->warnings, ElementsAre("TACTUS_NO_MLIK is ignored; did you mean 'NO_MILK'?"));
}

TEST_F(CommandLineTest, GivesHelpAtEveryLevelHoweverItIsAskedFor) {
  const auto expect_help = [&](std::initializer_list<const char*> spellings, const std::string& usage) {
    for (const char* typed : spellings) {
      const CommandLine line = Parse(typed);
      EXPECT_EQ(line.status, absl::OkStatus()) << typed;
      EXPECT_THAT(line.help, StartsWith(usage)) << typed;
    }
  };
  expect_help({"help", "--help", "-h"}, "Usage: tactus boil|tea ...\n");
  expect_help({"help tea", "tea help", "tea -h"}, "Usage: tactus tea brew|pour|weigh ...\n");
  expect_help({"help tea pour", "tea help pour", "tea pour help", "tea pour --cups x --help",
               "tea pour --cups --help"},
              "Usage: tactus tea pour --cups N [FLAGS]\n");
  EXPECT_THAT(Parse("help").help, ContainsRegex("\n  tea weigh LEAF +Weigh leaves\n"));
}

TEST_F(CommandLineTest, HelpHasACommandsOwnFlagsWithTheirDefaultsAndNeverTheirValues) {
  SetVariable("TACTUS_NOTE", "secret");
  EXPECT_THAT(
      Parse("help tea brew --size=secret").help,
      AllOf(ContainsRegex("\n  --cups N +How many cups \\(default 1\\)\n"), Not(HasSubstr("secret"))));
  EXPECT_THAT(Parse("help tea pour").help,
              AllOf(ContainsRegex("--cups N +Cups to fill\n"), Not(HasSubstr("milk"))));
}

TEST_F(CommandLineTest, GivesTheVersionWhateverElseIsMissing) {
  EXPECT_EQ(ResultOf("--version"), "version");
  EXPECT_EQ(ResultOf("--version --json"), "{version}");
  EXPECT_EQ(ResultOf("tea pour --version"), "version");
}

}  // namespace
}  // namespace tactus::cli
