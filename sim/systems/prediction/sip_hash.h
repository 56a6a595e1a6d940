#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

namespace tactus::internal {

// Aumasson and Bernstein's SipHash-2-4, a keyed pseudorandom function: its results do not reveal the key,
// as those of XXH3 and of Random do. The key and the message are little-endian words.
uint64_t SipHash(std::array<uint64_t, 2> key, std::initializer_list<uint64_t> message);

}  // namespace tactus::internal
