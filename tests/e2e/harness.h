// Fixtures that use the real `tactus` binary as a user would: from a shell, in a folder of their own.
#pragma once

#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/e2e/json_value.h"
#include "tests/e2e/process.h"

namespace tactus::e2e {

// An Outcome with nothing on stdout, and the code's name and the cause on stderr.
testing::Matcher<Outcome> FailsWith(const std::string& code, const std::string& cause);
// An Outcome with exit code 2, the cause and a usage line.
testing::Matcher<Outcome> IsUsageError(const std::string& cause);
testing::Matcher<Outcome> Prints(const testing::Matcher<std::string>& out);

std::vector<std::string> Lines(std::string_view text);

// Sends SIGINT to a command that was started with --json, expects success, and gives what it printed.
JsonValue Interrupt(Process& command);

// The folder starts with flock.yaml and hive.yaml, and with examples/ and bazel-bin/tactus as in a checkout.
class CommandTest : public testing::Test {
 protected:
  CommandTest();
  ~CommandTest() override;

  // Puts a game's own command, from the test's data, in the place of bazel-bin/tactus.
  void UseProgram(const std::string& path) const;

  std::unique_ptr<Process> StartShell(const std::string& script) const;
  Outcome Shell(const std::string& script) const { return StartShell(script)->Finish(); }
  // `arguments` is shell text.
  Outcome Tactus(const std::string& arguments) const { return Shell("exec bazel-bin/tactus " + arguments); }
  // Adds --json, and expects success.
  JsonValue TactusJson(const std::string& arguments) const;

  void WriteFile(const std::string& path, std::string_view text) const;
  std::string ReadFile(const std::string& path) const;

  const std::filesystem::path folder_;
};

// Its servers take free ports. Each must stop cleanly at the end of the test.
class ServerTest : public CommandTest {
 protected:
  void TearDown() override;

  // Returns once the server has printed its addresses as JSON.
  void StartServer(const std::string& flags = "");
  // Returns at once, and leaves the addresses to the caller.
  void LaunchServer(const std::string& flags);
  Outcome StopServer(int signal = SIGTERM);
  void RestartServer(const std::string& flags = "");

  // As Tactus and TactusJson, with --server.
  Outcome Call(const std::string& arguments) const { return Tactus(WithServer(arguments)); }
  JsonValue CallJson(const std::string& arguments) const { return TactusJson(WithServer(arguments)); }
  std::unique_ptr<Process> StartCall(const std::string& arguments) const;

  std::unique_ptr<Process> server_;
  std::string address_;
  std::string metrics_address_;
  // Empty unless it was started with --web.
  std::string web_url_;

 private:
  std::string WithServer(const std::string& arguments) const {
    return "--server='" + address_ + "' " + arguments;
  }
};

// Starts with a server that hosts hive.yaml as the world `hive`, paused at tick 0. The hive is entity 1.
class HiveTest : public ServerTest {
 protected:
  void SetUp() override;
};

}  // namespace tactus::e2e
