// Pi, computed with integers at compile time.
#pragma once

#include <cstdint>

#include "sim/math/wide.h"

namespace tactus::internal {

inline constexpr int kPiFractionBits = 120;

// atan(numerator / denominator) in radians with `bits` fraction bits, for a ratio of at most 1.
// Euler's series has only positive terms, and each is less than half the one before.
constexpr Uint128 ArcTangent(uint64_t numerator, uint64_t denominator, int bits) {
  const uint64_t hypotenuse_squared = numerator * numerator + denominator * denominator;
  Uint128 term = (Uint128{numerator * denominator} << bits) / hypotenuse_squared;
  Uint128 sum = 0;
  for (uint64_t n = 2; term != 0; n += 2) {
    sum = sum + term;
    term = term * (n * numerator * numerator) / ((n + 1) * hypotenuse_squared);
  }
  return sum;
}

// Machin's formula.
inline constexpr Uint128 kPi =
    ArcTangent(1, 5, kPiFractionBits) * 16 - ArcTangent(1, 239, kPiFractionBits) * 4;

// 1 / (2 pi) with 128 fraction bits, by long division.
inline constexpr Uint128 kTurnsPerRadian = [] {
  Uint128 remainder = Uint128{1} << (kPiFractionBits - 1);
  Uint128 quotient = 0;
  for (int bit = 0; bit < 128; ++bit) {
    remainder = remainder << 1;
    const bool fits = remainder >= kPi;
    if (fits) remainder = remainder - kPi;
    quotient = (quotient << 1) + uint64_t{fits};
  }
  return quotient;
}();

// The result has 64 more fraction bits than the argument.
constexpr Uint128 RadiansToTurns(uint64_t radians) {
  return Product(radians, High(kTurnsPerRadian)) + High(Product(radians, Low(kTurnsPerRadian)));
}

}  // namespace tactus::internal
