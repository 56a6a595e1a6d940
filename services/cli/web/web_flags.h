#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "services/cli/command.h"
#include "services/web/web_options.h"

namespace tactus::cli {

// Those of `tactus serve`.
std::vector<Option> WebFlags();
absl::StatusOr<WebOptions> ReadWebFlags();

}  // namespace tactus::cli
