#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace tactus::test {

// Has a real client play on a real host for a moment, and changes messages on their way in both directions.
// The first byte picks the client's mode. Each edit after it is the number of a message, and then a text for
// Mutate. Gives how the client has ended, and crashes if the world has failed.
absl::Status PlayWithTampering(std::string_view input);

}  // namespace tactus::test
