// Seeded inputs and exact reference arithmetic for the property tests of sim/math.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <random>

#include "sim/math/testing.h"

namespace tactus {

using Exact = __int128_t;

inline constexpr int kCases = 200'000;
inline constexpr long double kRadiansPerUnit = 2 * std::numbers::pi_v<long double> / Angle::kUnitsPerTurn;

// Every size is as likely as any other, and one value in four is at or beside a power of two, which
// takes in zero and both ends of the range.
class Inputs {
 public:
  uint64_t Bits() { return engine_(); }

  // From -2^(bits - 1) up to 2^(bits - 1) - 1.
  int64_t Raw(int bits = 64) {
    uint64_t pattern = Bits();
    if (Bits() % 4 == 0)
      pattern = (uint64_t{1} << (Bits() % 2 == 0 ? bits - 1 : Bits() % bits)) + pattern % 3 - 1;
    const int64_t value = static_cast<int64_t>(pattern << (64 - bits)) >> (64 - bits);
    return Bits() % 4 == 0 ? value : value >> Bits() % bits;
  }

  Fixed Number(int bits = 64) { return Fixed::FromRaw(Raw(bits)); }
  Angle AnyAngle() { return Angle::FromRaw(static_cast<uint32_t>(Bits() % 2 == 0 ? Bits() : Raw(32))); }

  // Half have axes of one size, half of unrelated sizes.
  Vec3 Vector() {
    if (Bits() % 2 == 0) return {Number(), Number(), Number()};
    const auto shift = Bits() % 64;
    const auto axis = [&] { return Fixed::FromRaw(static_cast<int64_t>(Bits()) >> shift); };
    return {axis(), axis(), axis()};
  }

 private:
  std::mt19937_64 engine_{1};
};

// To nearest, with ties away from zero.
inline Exact RoundedQuotient(Exact dividend, Exact divisor) {
  const auto size = [](Exact value) { return value < 0 ? -value : value; };
  const Exact away = (dividend < 0) == (divisor < 0) ? 1 : -1;
  return dividend / divisor + (2 * size(dividend % divisor) >= size(divisor) ? away : 0);
}

inline int64_t Saturated(Exact value) {
  return static_cast<int64_t>(std::clamp<Exact>(value, INT64_MIN, INT64_MAX));
}
inline int64_t Wrapped(Exact value) { return static_cast<int64_t>(value); }

// In last places.
inline long double Real(Fixed value) { return static_cast<long double>(value.raw()); }

// Whether root - 1/2 < sqrt(square) < root + 1/2.
inline bool IsNearestRoot(__uint128_t root, __uint128_t square) {
  return square <= root * root + root && (root == 0 || square > root * root - root);
}

}  // namespace tactus
