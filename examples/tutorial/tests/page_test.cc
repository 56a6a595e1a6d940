// Holds docs/tutorial.md to the files in examples/tutorial, and to what their command really prints.

#include "absl/strings/str_split.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::ElementsAre;

struct CodeBlock {
  // What follows the opening fence: a language, and for a file also its path.
  std::string language;
  std::string path;
  std::string text;
};

// In the page's output, "..." stands for any text within a line.
std::string OutputPattern(std::string_view shown) {
  std::string pattern;
  for (size_t i = 0; i < shown.size(); ++i) {
    if (shown.substr(i).starts_with("...")) {
      pattern += "[^\n]*";
      i += 2;
    } else {
      if (std::string_view("\\^$.|?*+()[]{}").find(shown[i]) != std::string_view::npos) pattern += '\\';
      pattern += shown[i];
    }
  }
  return pattern;
}

class TutorialTest : public ServerTest {
 protected:
  TutorialTest() { UseProgram("examples/tutorial/garden"); }

  std::vector<CodeBlock> Blocks() const {
    const std::vector<std::string> parts =
        absl::StrSplit(ReadFile(std::filesystem::absolute("docs/tutorial.md")), "```");
    std::vector<CodeBlock> blocks;
    for (size_t i = 1; i < parts.size(); i += 2) {
      const std::pair<std::string, std::string> block = absl::StrSplit(parts[i], absl::MaxSplits('\n', 1));
      const std::pair<std::string, std::string> info = absl::StrSplit(block.first, ' ');
      blocks.push_back({info.first, info.second, block.second});
    }
    return blocks;
  }

  // Each line that starts with "$ " is a command, and the lines below it are its output.
  void RunSession(const std::string& session) const {
    for (const std::string_view step : absl::StrSplit(session, "$ garden ", absl::SkipEmpty())) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(step, absl::MaxSplits('\n', 1));
      const auto& [arguments, shown] = parts;
      EXPECT_THAT(server_ == nullptr ? RunOffline(arguments) : Call(arguments),
                  Prints(testing::MatchesRegex(OutputPattern(shown))))
          << "garden " << arguments;
    }
  }

 private:
  // Any other command would look for a server that is not this test's.
  Outcome RunOffline(const std::string& arguments) const {
    if (arguments.starts_with("run ") || arguments.starts_with("check ")) return Tactus(arguments);
    return {.exit_code = -1, .err = "the page has not started a server yet"};
  }
};

TEST_F(TutorialTest, ThePageShowsEveryFileAsItIs) {
  std::vector<std::string> names;
  for (const CodeBlock& block : Blocks()) {
    if (block.language == "sh" || block.language == "console") continue;
    names.push_back(std::filesystem::path(block.path).filename());
    const std::string only_for_this_test =
        names.back() == "BUILD.bazel" ? "\nexports_files(glob([\"*\"]))\n" : "";
    EXPECT_EQ(block.text + only_for_this_test, ReadFile(block.path)) << block.path;
  }
  EXPECT_THAT(names, ElementsAre("plant.h", "plant.cc", "game.cc", "garden.yaml", "BUILD.bazel"));
}

TEST_F(TutorialTest, ItsCommandsPrintWhatThePageShows) {
  int sessions = 0;
  for (const CodeBlock& block : Blocks()) {
    if (block.text.ends_with("/garden serve\n")) ASSERT_NO_FATAL_FAILURE(StartServer());
    if (block.language != "console") continue;
    RunSession(block.text);
    ++sessions;
  }
  EXPECT_GE(sessions, 4) << "run, serve, watch and save";
}

}  // namespace
}  // namespace tactus::e2e
