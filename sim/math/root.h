// Exact integer square roots. The hardware's root is only a first guess, which integer arithmetic
// corrects, so no result depends on how the machine rounds.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "sim/math/wide.h"

namespace tactus {
namespace internal {

// The integer nearest the root of n, from n modulo 2^64 and a guess within a half of the true root.
inline uint64_t CorrectRoot(uint64_t n, double guess) {
  // Truncating leaves the answer or the integer below it. (r + 1/2)^2 lies just above r^2 + r.
  const auto root = static_cast<uint64_t>(static_cast<int64_t>(guess));
  return root + (static_cast<int64_t>(n - root * root) > static_cast<int64_t>(root));
}

// The integer nearest the root of n.
inline uint64_t NearestRoot(uint64_t n) {
  // Halving makes it a signed conversion, which is one instruction. It moves no root by a half but
  // that of 1, for which the correction still holds.
  return CorrectRoot(n, std::sqrt(2 * static_cast<double>(n >> 1)));
}

// The same for n up to 3 * 2^126, the largest sum of three squares.
inline uint64_t NearestWideRoot(Uint128 n) {
  if (High(n) == 0) return NearestRoot(Low(n));
  // Start above the root with 31 good bits. Newton's steps then fall to its floor and stop.
  const int shift = (static_cast<int>(std::bit_width(High(n))) + 1) / 2;
  uint64_t root = (NearestRoot(Low(n >> (2 * shift))) + 1) << shift;
  while (Product(root, root) > n) root = Low((n / root + root) >> 1);
  return root + (n - Product(root, root) > root);
}

}  // namespace internal

// The largest integer whose square is at most n.
inline uint64_t IntegerSqrt(uint64_t n) {
  const uint64_t root = internal::NearestRoot(n);
  return root - (static_cast<int64_t>(n - root * root) < 0);
}

}  // namespace tactus
