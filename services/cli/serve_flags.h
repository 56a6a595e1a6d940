// The flags of `tactus serve` that become ServerOptions.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "services/cli/command.h"
#include "services/server/server.h"

namespace tactus::cli {

std::vector<Option> ServerFlags();
absl::StatusOr<ServerOptions> ReadServerFlags(const Invocation& call);

}  // namespace tactus::cli
