#include "services/cli/command_line.h"

#include "absl/flags/flag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/cli/help.h"

ABSL_FLAG(int64_t, cups, 1, "How many cups");
ABSL_FLAG(bool, no_milk, false, "Leave the milk out");
ABSL_FLAG(std::string, size, "small", "How much");

namespace tactus::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CommandLineTest : public testing::Test {
 protected:
  CommandLine Parse(std::string_view typed) const {
    const absl::FlagSaver flags_as_they_were;
    CommandLine line =
        ParseCommandLine(commands_, std::vector<std::string>(absl::StrSplit(typed, ' ', absl::SkipEmpty())));
    cups_ = absl::GetFlag(FLAGS_cups);
    no_milk_ = absl::GetFlag(FLAGS_no_milk);
    return line;
  }

  std::string ErrorOf(std::string_view typed) const {
    const absl::Status status = Parse(typed).status;
    EXPECT_TRUE(IsUsageError(status)) << typed;
    return std::string(status.message());
  }

  const std::vector<Subcommand> commands_ = {
      {"boil", "KETTLE...", "Boil water"},
      {"tea brew", "LEAF [EXTRA]", "Brew tea", {{"cups", "N"}, {"no-milk"}, {"size", "small|large"}}},
      {"tea pour",
       "",
       "Pour tea",
       {{.name = "cups", .value = "N", .required = true, .help = "Cups to fill"}}},
  };
  mutable int64_t cups_ = 0;
  mutable bool no_milk_ = false;
};

TEST_F(CommandLineTest, TakesFlagsAnywhereAndInEitherSpelling) {
  for (const char* typed :
       {"tea brew green --cups 3 --no-milk", "--cups=3 tea --no-milk brew green",
        "--no-milk=true --cups 3 tea brew green", "tea brew --no-milk --cups 3 -- green"}) {
    const CommandLine line = Parse(typed);
    ASSERT_EQ(line.status, absl::OkStatus()) << typed;
    EXPECT_EQ(line.command->name, "tea brew");
    EXPECT_THAT(line.arguments, ElementsAre("green"));
    EXPECT_EQ(cups_, 3);
    EXPECT_TRUE(no_milk_);
  }
}

TEST_F(CommandLineTest, TakesNegativeNumbersAndAllAfterTwoDashesAsTheyAre) {
  EXPECT_THAT(Parse("boil -5 help -- --help -h").arguments, ElementsAre("-5", "help", "--help", "-h"));
  EXPECT_EQ(Parse("tea pour --cups -2").status, absl::OkStatus());
  EXPECT_EQ(cups_, -2);
}

TEST_F(CommandLineTest, SuggestsTheNearestCommandOrFlag) {
  EXPECT_EQ(ErrorOf("tae brew"), "unknown command 'tae'; did you mean 'tea'?");
  EXPECT_EQ(ErrorOf("tea bwer x"), "unknown tea command 'bwer'");
  EXPECT_EQ(ErrorOf("tea brwe x"), "unknown tea command 'brwe'; did you mean 'brew'?");
  EXPECT_EQ(ErrorOf("tea brew x --no_milk"), "tea brew has no flag '--no_milk'; did you mean '--no-milk'?");
  EXPECT_EQ(ErrorOf("--mugs 2 tea pour"), "unknown flag '--mugs'");
}

TEST_F(CommandLineTest, RefusesTheFlagsOfOtherCommandsAndOfLibraries) {
  EXPECT_EQ(ErrorOf("boil x --cups 2"), "boil has no flag '--cups'");
  EXPECT_EQ(ErrorOf("boil x --flagfile=y"), "boil has no flag '--flagfile'");
}

TEST_F(CommandLineTest, NamesWhatIsMissingOrMalformed) {
  EXPECT_EQ(ErrorOf(""), "missing command");
  EXPECT_EQ(ErrorOf("tea"), "missing command");
  EXPECT_EQ(ErrorOf("boil"), "missing KETTLE");
  EXPECT_EQ(ErrorOf("tea pour"), "missing --cups N");
  EXPECT_EQ(ErrorOf("tea brew a b c"), "unexpected argument 'c'");
  EXPECT_EQ(ErrorOf("tea pour --cups"), "--cups needs a value: --cups N");
  EXPECT_EQ(ErrorOf("tea pour --cups --json"), "--cups needs a value: --cups N");
  EXPECT_EQ(ErrorOf("tea pour --cups 1.5"), "--cups takes a whole number, not '1.5'");
  EXPECT_EQ(ErrorOf("tea pour --cups 1 --cups 2"), "--cups is given more than once");
  EXPECT_EQ(ErrorOf("tea brew x --size huge"), "--size takes small or large, not 'huge'");
  EXPECT_EQ(ErrorOf("tea brew x --no-milk=maybe"), "--no-milk takes true or false, not 'maybe'");
}

TEST_F(CommandLineTest, GivesHelpAtEveryLevelHoweverItIsAskedFor) {
  const auto expect_help = [&](std::initializer_list<const char*> spellings, std::string_view usage) {
    for (const char* typed : spellings) {
      const CommandLine line = Parse(typed);
      EXPECT_EQ(line.status, absl::OkStatus()) << typed;
      EXPECT_EQ(line.action, CommandLine::Action::kShowHelp) << typed;
      EXPECT_THAT(Help(commands_, line), testing::StartsWith(std::string(usage))) << typed;
    }
  };
  expect_help({"help", "--help", "-h"}, "Usage: tactus boil|tea ...\n");
  expect_help({"help tea", "tea help", "tea -h"}, "Usage: tactus tea brew|pour ...\n");
  expect_help({"help tea pour", "tea help pour", "tea pour help", "tea pour --cups x --help"},
              "Usage: tactus tea pour --cups N [FLAGS]\n");
}

TEST_F(CommandLineTest, ExplainsACommandsOwnFlagsWithTheirDefaults) {
  const std::string brew = Help(commands_, Parse("help tea brew"));
  EXPECT_THAT(brew, HasSubstr("  --cups N            How many cups (default 1)\n"));
  EXPECT_THAT(brew, HasSubstr("  --no-milk           Leave the milk out\n"));
  const std::string pour = Help(commands_, Parse("help tea pour"));
  EXPECT_THAT(pour, HasSubstr("  --cups N  Cups to fill\n"));
  EXPECT_THAT(pour, Not(HasSubstr("milk")));
}

}  // namespace
}  // namespace tactus::cli
