// What the flags and variables say of how to reach a server.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "clients/cpp/channel.h"
#include "clients/cpp/credentials.h"

namespace tactus::cli {

// From --token-file, or else TACTUS_TOKEN. Empty if there is none.
absl::StatusOr<std::string> ReadToken();

// From kDialOptions. A token's file is read again for each new stream.
absl::StatusOr<Credentials> ReadCredentials();

}  // namespace tactus::cli
