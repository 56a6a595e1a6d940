#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "sim/netplay/messages.h"

namespace tactus {

// Reads HOST:PORT, HOST or :PORT, in which an IPv6 address has brackets. What is left out stays empty or 0.
absl::StatusOr<netplay::DatagramTarget> ParseUdpTarget(std::string_view text);

}  // namespace tactus
