#include "sim/math/root.h"

#include <bit>

namespace tactus::internal {

uint64_t NearestWideRoot(Uint128 n) {
  if (High(n) == 0) return NearestRoot(Low(n));
  // Start above the root with 31 good bits. Newton's steps then fall to its floor and stop.
  const int shift = (static_cast<int>(std::bit_width(High(n))) + 1) / 2;
  uint64_t root = (NearestRoot(Low(n >> (2 * shift))) + 1) << shift;
  while (Product(root, root) > n) root = Low((n / root + root) >> 1);
  return root + (n - Product(root, root) > root);
}

}  // namespace tactus::internal
