#include "sim/collision/manifold.h"

#define TACTUS_KERNELS "sim/collision/manifold_kernels-inl.h"
#include "sim/collision/for_each_target-inl.h"

namespace tactus::collision {

TACTUS_EXPORT(AllManifoldKernels);

const ManifoldKernels& ManifoldKernelsFor(bool simd) { return *TACTUS_DISPATCH(AllManifoldKernels, simd); }

}  // namespace tactus::collision
