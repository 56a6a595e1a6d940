#include "tests/e2e/harness.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/log/check.h"
#include "absl/strings/str_split.h"

namespace tactus::e2e {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Field;
using ::testing::HasSubstr;

fs::path MakeFolder() {
  std::string path = testing::TempDir() + "e2e-XXXXXX";
  PCHECK(mkdtemp(path.data()) != nullptr);
  return path;
}

testing::Matcher<Outcome> Fails(int exit_code, const testing::Matcher<std::string>& err) {
  return AllOf(Field("exit code", &Outcome::exit_code, exit_code), Field("stdout", &Outcome::out, ""),
               Field("stderr", &Outcome::err, err));
}

}  // namespace

testing::Matcher<Outcome> FailsWith(const std::string& code, const std::string& cause) {
  return Fails(1, AllOf(testing::StartsWith("tactus: " + code + ":"), HasSubstr(cause)));
}

testing::Matcher<Outcome> IsUsageError(const std::string& cause) {
  return Fails(2, AllOf(HasSubstr(cause), HasSubstr("\nUsage: tactus ")));
}

testing::Matcher<Outcome> Prints(const testing::Matcher<std::string>& out) {
  return AllOf(Field("exit code", &Outcome::exit_code, 0), Field("stdout", &Outcome::out, out));
}

std::vector<std::string> Lines(std::string_view text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

JsonValue Interrupt(Process& command) {
  command.Signal(SIGINT);
  const Outcome outcome = command.Finish();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  return JsonValue::Parse(outcome.out);
}

CommandTest::CommandTest() : folder_(MakeFolder()) {
  // The test itself may have been started by `bazel run`.
  unsetenv("BUILD_WORKING_DIRECTORY");
  // So that servers leave the default port alone, unless a test asks for one.
  setenv("TACTUS_WEB", "off", /*replace=*/1);
  fs::create_directory(folder_ / "bazel-bin");
  UseProgram("tactus");
  fs::create_directory_symlink(fs::absolute("examples"), folder_ / "examples");
  for (const char* scene : {"flock.yaml", "hive.yaml"})
    WriteFile(scene, ReadFile(std::string("examples/scenes/") + scene));
}

CommandTest::~CommandTest() { fs::remove_all(folder_); }

void CommandTest::UseProgram(const std::string& path) const {
  fs::remove(folder_ / "bazel-bin/tactus");
  fs::create_symlink(fs::absolute(path), folder_ / "bazel-bin/tactus");
}

std::unique_ptr<Process> CommandTest::StartShell(const std::string& script) const {
  return std::make_unique<Process>(std::vector<std::string>{"bash", "-euo", "pipefail", "-c", script},
                                   folder_);
}

JsonValue CommandTest::TactusJson(const std::string& arguments) const {
  const Outcome outcome = Tactus("--json " + arguments);
  EXPECT_EQ(outcome.exit_code, 0) << arguments << "\n" << outcome;
  return JsonValue::Parse(outcome.out);
}

void CommandTest::WriteFile(const std::string& path, std::string_view text) const {
  fs::create_directories((folder_ / path).parent_path());
  std::ofstream(folder_ / path) << text;
}

std::string CommandTest::ReadFile(const std::string& path) const {
  const std::ifstream file(folder_ / path);
  EXPECT_TRUE(file.is_open()) << path;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void ServerTest::TearDown() {
  if (server_ != nullptr) {
    EXPECT_THAT(StopServer(), Prints(testing::_));
  }
}

void ServerTest::StartServer(const std::string& flags) {
  LaunchServer("--json " + flags);
  const std::optional<std::string> line = server_->ReadLine();
  ASSERT_TRUE(line.has_value()) << StopServer();
  address_ = JsonValue::Parse(*line)["address"].text();
  metrics_address_ = JsonValue::Parse(*line)["metrics"].text();
  if (flags.find("--web ") != std::string::npos) web_url_ = JsonValue::Parse(*line)["web"].text();
}

void ServerTest::LaunchServer(const std::string& flags) {
  server_ = StartShell("exec bazel-bin/tactus serve --listen 127.0.0.1:0 --metrics 127.0.0.1:0 " + flags);
}

Outcome ServerTest::StopServer(int signal) {
  const std::unique_ptr<Process> server = std::move(server_);
  // Another process may take the ports now. An empty address is refused before it is used.
  address_.clear();
  metrics_address_.clear();
  web_url_.clear();
  if (server == nullptr) return {.exit_code = -1, .err = "no server is running"};
  server->Signal(signal);
  return server->Finish();
}

void ServerTest::RestartServer(const std::string& flags) {
  EXPECT_THAT(StopServer(), Prints(testing::_));
  StartServer(flags);
}

std::unique_ptr<Process> ServerTest::StartCall(const std::string& arguments) const {
  return StartShell("exec bazel-bin/tactus " + WithServer(arguments));
}

void HiveTest::SetUp() {
  ASSERT_NO_FATAL_FAILURE(StartServer());
  ASSERT_THAT(Call("world create hive hive.yaml --paused"), Prints(HasSubstr("paused")));
}

}  // namespace tactus::e2e
