#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "services/cli/command.h"
#include "services/server/server.h"

namespace tactus::cli {

// Creates the worlds of `serve --demo`, unless they exist, and returns a text that says what to try.
absl::StatusOr<std::string> HostDemo(const Invocation& call, Server& server);

}  // namespace tactus::cli
