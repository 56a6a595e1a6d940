#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "clients/cpp/credentials.h"
#include "services/cli/connection_flags.h"

namespace tactus::cli {

// Reads the token from `file`, or if that is empty from TACTUS_TOKEN. Returns "" if there is none.
absl::StatusOr<std::string> ReadToken(const std::string& file);

// Reads the files that the flags name. A token's file is read again for each new stream.
absl::StatusOr<Credentials> ReadCredentials(const ConnectionFlags& flags);

}  // namespace tactus::cli
