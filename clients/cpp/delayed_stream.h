#pragma once

#include <memory>

#include "clients/cpp/connect_options.h"
#include "clients/cpp/play_stream.h"

namespace tactus::internal {

// A dialer whose streams hold every message and datagram back, and lose some. They move only inside their own
// calls.
std::unique_ptr<Dialer> WithDelay(std::unique_ptr<Dialer> dialer, const SimulatedNetwork& network);

}  // namespace tactus::internal
