#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "services/access/gate.h"
#include "services/cli/command.h"

namespace tactus::cli {

// Those of `tactus serve`.
std::vector<Option> AccessFlags();
absl::StatusOr<AccessOptions> ReadAccessFlags();

std::vector<Subcommand> TokenCommands();

}  // namespace tactus::cli
