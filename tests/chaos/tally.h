#pragma once

#include <cstdint>
#include <string_view>

namespace tactus::chaos {

// Adds to a total that all runs share, which shows what they have really been through.
void Count(std::string_view what, int64_t amount = 1);

// Call before the first fork. One process at a time may count.
void ShareTally();
void PrintTally();

}  // namespace tactus::chaos
