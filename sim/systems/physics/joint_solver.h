#pragma once

#include <vector>

#include "sim/systems/physics/bodies.h"
#include "sim/systems/physics/joint_constraint.h"

namespace tactus::internal {

// All the joints of the awake bodies, in order of the entities that hold them.
class JointSolver {
 public:
  // It adds slots to the bodies.
  void Prepare(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs, const JointSet& joints,
               Bodies& bodies, const Substeps& substeps);
  void WarmStart(SolverBodies& bodies) const;
  void Solve(SolverBodies& bodies);
  void Relax(SolverBodies& bodies);
  void Finish(PhysicsWorld world) const;

 private:
  std::vector<const JointSet::Link*> links_;
  std::vector<Entity> holders_;
  std::vector<JointConstraint> constraints_;
  Softness softness_;
};

}  // namespace tactus::internal
