// Normalises many vectors at once, which is most of the arithmetic of merging a flock.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tactus::internal {

struct Directions {
  static constexpr size_t kCapacity = 64;
  static constexpr int kUnitBits = 15;

  // Vectors shorter than 2^31, which become unit ones. Zero stays zero, and z is unused in 2 dimensions.
  alignas(32) int32_t axes[3][kCapacity];
  // Half of each one's length, to 13 significant bits.
  alignas(32) int32_t half_lengths[kCapacity];
};

// The plain one defines the result. The other can also change items past `count`.
void NormalizePlain(Directions& directions, int dimensions, size_t count);
void NormalizeSimd(Directions& directions, int dimensions, size_t count);

}  // namespace tactus::internal
