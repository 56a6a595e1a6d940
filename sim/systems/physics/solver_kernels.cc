#include "sim/systems/physics/solver_kernels.h"

#include "sim/base/inlining.h"
#include "sim/systems/rigid_body.h"

#define TACTUS_KERNELS "sim/systems/physics/solver_kernels-inl.h"
#include "sim/collision/for_each_target-inl.h"

namespace tactus::collision {
namespace {

TACTUS_EXPORT(AllSolverKernels);

const internal::SolverKernels& ChooseSolverKernels(bool simd) {
  return *TACTUS_DISPATCH(AllSolverKernels, simd);
}

}  // namespace
}  // namespace tactus::collision

const tactus::internal::SolverKernels& tactus::internal::SolverKernelsFor(bool simd) {
  return collision::ChooseSolverKernels(simd);
}
