#pragma once

#include "absl/status/status.h"
#include "services/server/server.h"

namespace tactus {

absl::Status CheckOptions(const ServerOptions& options);

}  // namespace tactus
