// Turns what a user typed into a command to run, and sets its flags.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/status/status.h"
#include "services/cli/command.h"

namespace tactus::cli {

struct CommandLine {
  enum class Action { kRun, kShowHelp, kShowVersion };

  Action action = Action::kRun;
  // As far as they were recognised, after an error too, so that the right usage can be shown.
  std::string_view group;
  const Subcommand* command = nullptr;
  std::vector<std::string> arguments;
  Sources sources;
  // A usage error, if the line is wrong.
  absl::Status status;
};

// Flags may stand anywhere, as `--flag value` or `--flag=value`, until a `--`. `typed` is without the
// program's name. A flag that is not typed is read from its variable, unless that is empty.
CommandLine ParseCommandLine(std::span<const Subcommand> commands, std::span<const std::string> typed);

// The words that can follow a group's name, or the program's if `group` is empty.
std::vector<std::string_view> WordsAfter(std::span<const Subcommand> commands, std::string_view group);

absl::CommandLineFlag& FlagOf(const Option& option);

}  // namespace tactus::cli
