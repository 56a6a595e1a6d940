#pragma once

#include <cstdint>

#include "sim/math/fixed.h"
#include "sim/math/wide.h"

namespace tactus::internal {

// What a rate amounts to in one tick, for one multiplication. It equals Over(rate, tick_length) for
// any rate under 2^34 a second.
class PerTick {
 public:
  explicit PerTick(int32_t tick_rate) : reciprocal_(((int64_t{1} << kBits) + tick_rate - 1) / tick_rate) {}

  Fixed operator()(Fixed per_second) const {
    return Fixed::FromRaw(MulShift(per_second.raw(), reciprocal_, kBits));
  }

 private:
  static constexpr int kBits = 62;

  // Rounded up, so that exact halves still round away from zero.
  int64_t reciprocal_;
};

}  // namespace tactus::internal
