#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "clients/cpp/client.h"
#include "clients/cpp/play_stream.h"

namespace tactus::internal {

// Client::Connect, over any transport. Unless `wait`, it returns at once, and has no world until an Update
// brings it.
absl::StatusOr<std::unique_ptr<Client>> StartClient(std::unique_ptr<Dialer> dialer, ClientOptions options,
                                                    const ConnectOptions& connect, bool wait);

}  // namespace tactus::internal
