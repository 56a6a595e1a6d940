#include "sim/systems/steering/directions.h"

#include <bit>
#include <cstdlib>

#include "sim/math/root.h"

#ifndef TACTUS_NO_SIMD
#include "sim/collision/simd_targets.h"
#define HWY_TARGET_INCLUDE "sim/systems/steering/directions-inl.h"
#include "hwy/foreach_target.h"  // Includes the kernel once for each set but the baseline.
#include "sim/systems/steering/directions-inl.h"
#endif

namespace tactus::internal {

void NormalizePlain(Directions& directions, int dimensions, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    // The longest axis is brought to 14 bits, so that the squares fit 32.
    uint32_t bits = 1;
    for (int axis = 0; axis < dimensions; ++axis)
      bits |= static_cast<uint32_t>(std::abs(directions.axes[axis][i]));
    const int shift = std::countl_zero(bits) - 1;
    int32_t squared = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      int32_t& value = directions.axes[axis][i];
      value = value << shift >> 17;
      squared += value * value;
    }
    const auto root = static_cast<int32_t>(IntegerSqrt(static_cast<uint64_t>(squared)));
    const int32_t inverse = (1 << 29) / (root + 1);
    for (int axis = 0; axis < dimensions; ++axis)
      directions.axes[axis][i] = (directions.axes[axis][i] * inverse + (1 << 13)) >> 14;
    directions.half_lengths[i] = root << 16 >> shift;
  }
}

#ifdef TACTUS_NO_SIMD
void NormalizeSimd(Directions& directions, int dimensions, size_t count) {
  NormalizePlain(directions, dimensions, count);
}
#else
HWY_EXPORT(NormalizeLanes);
void NormalizeSimd(Directions& directions, int dimensions, size_t count) {
  HWY_DYNAMIC_DISPATCH(NormalizeLanes)(directions, dimensions, count);
}
#endif

}  // namespace tactus::internal
