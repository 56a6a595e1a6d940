// Every flag is also an environment variable.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "services/cli/command.h"

namespace tactus::cli {

// "TACTUS_MAX_WORLDS" for "max-worlds".
std::string VariableOf(std::string_view option);

// Puts the variable's name in the place of each flag that came from one, if `error` is a usage error.
absl::Status BlameVariables(const absl::Status& error, const Sources& sources);

// A sentence for each variable that no command has, and that is close to one of `command`'s.
std::vector<std::string> MisspeltVariables(std::span<const Subcommand> commands, const Subcommand& command);

}  // namespace tactus::cli
