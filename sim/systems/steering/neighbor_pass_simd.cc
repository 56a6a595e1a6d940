// The neighbour pass for each instruction set, chosen at run time.
#include "sim/systems/steering/neighbor_pass.h"

#ifndef TACTUS_NO_SIMD
#include "sim/collision/simd_targets.h"
#define HWY_TARGET_INCLUDE "sim/systems/steering/neighbor_kernel-inl.h"
#include "hwy/foreach_target.h"  // Includes the kernel once for each set but the baseline.
#include "sim/systems/steering/neighbor_kernel-inl.h"
#endif

namespace tactus::internal {

#ifdef TACTUS_NO_SIMD
#define TACTUS_KERNEL(dimensions) SumNeighborsPlain<dimensions>
#else
HWY_EXPORT(SumNeighbors2);
HWY_EXPORT(SumNeighbors3);
#define TACTUS_KERNEL(dimensions) HWY_DYNAMIC_DISPATCH(SumNeighbors##dimensions)
#endif

void SumNeighborsSimd(const NeighborLanes& lanes, SpatialGrid::Range ranks, NeighborSums<2>* sums) {
  TACTUS_KERNEL(2)(lanes, ranks, sums);
}

void SumNeighborsSimd(const NeighborLanes& lanes, SpatialGrid::Range ranks, NeighborSums<3>* sums) {
  TACTUS_KERNEL(3)(lanes, ranks, sums);
}

}  // namespace tactus::internal
