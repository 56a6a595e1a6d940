// Help and usage lines, made from the commands' descriptions.
#pragma once

#include <span>
#include <string>

#include "services/cli/command.h"
#include "services/cli/command_line.h"

namespace tactus::cli {

// Each is about as much as the line names: a command, a group, or else the whole program.
std::string Help(std::span<const Subcommand> commands, const CommandLine& line);
// "Usage: ...", and how to get the help.
std::string Usage(std::span<const Subcommand> commands, const CommandLine& line);

}  // namespace tactus::cli
