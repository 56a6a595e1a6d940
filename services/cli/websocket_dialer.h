#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "clients/cpp/credentials.h"
#include "clients/cpp/play_stream.h"

namespace tactus::cli {

// Plays as a browser does, with no datagrams. `address` is the HOST:PORT of a web port. It follows no
// redirect, since one names a gRPC port.
absl::StatusOr<std::unique_ptr<internal::Dialer>> WebSocketDialer(const std::string& address,
                                                                  const Credentials& credentials);

}  // namespace tactus::cli
