// Runs the examples under "Try it" in README.md, beside `serve --demo`.

#include <cstdlib>

#include "absl/strings/str_replace.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::HasSubstr;

// The ```sh blocks of one section, as one script.
std::string ShellBlocks(std::string_view markdown, std::string_view heading) {
  std::string script;
  bool in_section = false;
  bool in_block = false;
  for (const std::string& line : Lines(markdown)) {
    if (line.starts_with("```")) {
      in_block = line == "```sh";
    } else if (in_block) {
      if (in_section) script += line + "\n";
    } else if (line.starts_with("## ")) {
      in_section = line == heading;
    }
  }
  return script;
}

class ReadmeTest : public ServerTest {
 protected:
  // The examples as typed, but for the server's addresses and the toolchain's folder.
  std::string Examples() const {
    const std::filesystem::path toolchain =
        std::filesystem::absolute(std::getenv("GRPCURL")).parent_path().parent_path();
    return absl::StrReplaceAll(ShellBlocks(ReadFile(std::filesystem::absolute("README.md")), "## Try it"),
                               {{"tactus ", "tactus --server=" + address_ + " "},
                                {"tactus run ", "tactus run "},
                                {"127.0.0.1:7420", address_},
                                {"$(tools/bazel --print-prefix)", toolchain.string()}});
  }
};

TEST_F(ReadmeTest, ItsExamplesWork) {
  ASSERT_NO_FATAL_FAILURE(StartServer("--demo"));
  const std::string script = Examples();
  ASSERT_THAT(script, testing::Not(HasSubstr(":742"))) << "an example would leave this test's server";
  ASSERT_THAT(script, testing::Not(HasSubstr(".proto"))) << "reflection must be enough";
  const Outcome outcome = Shell(script);
  ASSERT_EQ(outcome.exit_code, 0) << outcome;

  const std::string hash = TactusJson("run hive.yaml --ticks 3000")["hash"].text();
  EXPECT_THAT(Lines(outcome.out), testing::Contains(HasSubstr(hash)).Times(testing::Ge(3)))
      << "run, step and restore each print it";
  for (const char* from_grpcurl :
       {"tactus.v1.WorldService", R"("status": "SERVING")", R"("name": "worlds/pond")", R"("full": true)",
        R"("prototype": "Duck")", R"("markers": [)", R"("kind": "KIND_SELECTED")",
        R"("name": "worlds/pond/saves/first")"}) {
    EXPECT_THAT(outcome.out, HasSubstr(from_grpcurl));
  }
  EXPECT_THAT(CallJson("save list pond").Texts("id"), testing::ElementsAre("first"));
}

}  // namespace
}  // namespace tactus::e2e
