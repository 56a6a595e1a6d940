// Compiles the file that TACTUS_KERNELS names for plain lanes, and for those of each instruction set. Inside
// namespace tactus::collision, TACTUS_DISPATCH(Name, simd) then chooses among the functions of that name,
// which TACTUS_EXPORT(Name) must list first. Include it once, in a source file that is compiled by itself.
#include "sim/collision/lanes.h"
#include "sim/collision/pose.h"

namespace tactus::collision::plain {
#include "sim/collision/lane_vectors-inl.h"
#include TACTUS_KERNELS
}  // namespace tactus::collision::plain

#ifdef TACTUS_NO_SIMD
#define TACTUS_EXPORT(name) static_assert(true)
#define TACTUS_DISPATCH(name, simd) (static_cast<void>(simd), plain::name())
#else
#include "sim/collision/simd_targets.h"
#define HWY_TARGET_INCLUDE "sim/collision/simd_lanes-inl.h"
#include "hwy/foreach_target.h"  // Includes the kernels once for each set but the baseline.
#include "sim/collision/simd_lanes-inl.h"
#define TACTUS_EXPORT(name) HWY_EXPORT(name)
#define TACTUS_DISPATCH(name, simd) ((simd) ? HWY_DYNAMIC_DISPATCH(name)() : plain::name())
#endif
