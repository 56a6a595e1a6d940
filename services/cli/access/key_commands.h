#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/access/token_key.h"
#include "services/cli/command.h"

namespace tactus::cli {

// Gives the keys that can be used, and warns of the others.
absl::StatusOr<std::vector<TokenKey>> ReadKeyFile(const std::string& path);

// Those of `tactus token` that keep a key file.
std::vector<Subcommand> KeyCommands();

}  // namespace tactus::cli
