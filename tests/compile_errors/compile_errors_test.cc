// Runs the toolchain's compiler on code that breaks each rule of the ECS, and on the same code mended.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include "tests/compile_errors/rules.h"

namespace tactus {
namespace {

struct Outcome {
  bool compiled;
  std::string output;
};

std::string Quoted(const std::string& file) { return "'" + ::testing::TempDir() + file + "'"; }

// It stops at the first error, which is the one that a user reads.
Outcome RunCompiler(const std::string& file, const std::string& source, const std::string& flags) {
  std::ofstream(::testing::TempDir() + file) << source;
  const std::string command =
      "\"$COMPILER\" -std=c++20 -w -Wfatal-errors -I. " + flags + " " + Quoted(file) + " 2>" + Quoted("log");
  // NOLINTNEXTLINE(bugprone-command-processor): every part of the command is the test's own.
  const bool compiled = std::system(command.c_str()) == 0;
  std::ostringstream output;
  output << std::ifstream(::testing::TempDir() + "log").rdbuf();
  return {compiled, output.str()};
}

// The toolchain would give a .cc file a precompiled header of its own, in place of the prelude.
Outcome Compile(const std::string& source) {
  static const Outcome prelude = RunCompiler("pch.h", "#include \"tests/compile_errors/prelude.h\"\n",
                                             "-c -x c++-header -o " + Quoted("pch.h.gch"));
  return prelude.compiled ? RunCompiler("snippet.cpp", source, "-fsyntax-only -include " + Quoted("pch.h"))
                          : prelude;
}

// The snippet in a namespace of its own, with one side of its «bad|good».
std::string Source(const Rule& rule, bool mended) {
  constexpr std::string_view kOpen = "«";
  constexpr std::string_view kClose = "»";
  std::string code = rule.snippet;
  const size_t open = code.find(kOpen);
  const size_t bar = code.find('|', open);
  const size_t close = code.find(kClose, bar);
  const size_t first = mended ? bar + 1 : open + kOpen.size();
  code.replace(open, close + kClose.size() - open, code.substr(first, (mended ? close : bar) - first));
  return "namespace tactus::" + rule.name + " { " + code + " }\n";
}

TEST(Controls, EverySnippetCompilesWithoutItsFault) {
  std::string source;
  for (const Rule& rule : AllRules()) source += Source(rule, true);
  const Outcome outcome = Compile(source);
  EXPECT_TRUE(outcome.compiled) << outcome.output;
}

class Fault : public ::testing::TestWithParam<Rule> {};

TEST_P(Fault, IsRejectedWithItsMessage) {
  const Outcome outcome = Compile(Source(GetParam(), false));
  ASSERT_FALSE(outcome.compiled);
  const std::string error = outcome.output.substr(outcome.output.find("error: "));
  EXPECT_THAT(error.substr(0, error.find('\n')), ::testing::HasSubstr(GetParam().message));
}

INSTANTIATE_TEST_SUITE_P(Rules, Fault, ::testing::ValuesIn(AllRules()),
                         [](const auto& rule) { return rule.param.name; });

}  // namespace
}  // namespace tactus
