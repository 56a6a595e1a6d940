// Turns what a user typed into a command to run.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "services/cli/command.h"

namespace tactus::cli {

// What a command line asks for.
struct CommandLine {
  // A usage error, if the line is wrong.
  absl::Status status;
  // If the line asks for help, this is the text. Otherwise the action runs the command or prints the version.
  std::string help;
  Action action;
  // "Usage: ...", and how to get the help, for as much of a command's name as was typed.
  std::string usage;
  int failure_exit_code = 1;
};

// Sets the members of `call` that come from the line and the environment. `typed` is without the program's
// name. Flags may stand anywhere, as `--flag value` or `--flag=value`, until a `--`. A flag that is not typed
// is read from its variable, unless that is empty.
CommandLine ParseCommandLine(std::span<const Subcommand> commands, const Action& print_version,
                             std::span<const std::string> typed, Invocation& call);

}  // namespace tactus::cli
