#pragma once

#include <vector>

#include "sim/systems/physics/bodies.h"
#include "sim/systems/physics/contact_log.h"
#include "sim/systems/physics/contact_solver.h"
#include "sim/systems/physics/continuous.h"
#include "sim/systems/physics/joint_solver.h"
#include "sim/systems/physics/narrow_phase.h"
#include "sim/systems/physics/sleep.h"

namespace tactus::internal {

// Puts the stages of a tick of physics in order. All that it holds is a cache or scratch.
class Stepper {
 public:
  // False if it passed the limit of work, or failed the world. It must not be used again then.
  [[nodiscard]] bool Step(PhysicsWorld world);

  // It has the tick's events.
  ContactLog& log() { return log_; }

 private:
  // Brings the joints and the index up to date, and the pairs with them. Null if the step must end.
  ColliderIndex* Refresh(PhysicsWorld world);
  void FindContacts(PhysicsWorld world, const ColliderIndex& index);
  void AddMovingSurfaces(PhysicsWorld world, const ColliderIndex& index);
  void Solve(PhysicsWorld world, const Substeps& substeps);
  // The first awake slot of a task of the narrow phase.
  uint32_t FirstSlotOf(size_t task) const;

  WorkBudget budget_;
  JointSet joints_;
  PairCache pairs_;
  Sleep sleep_;
  Bodies bodies_;
  // Both by task. Only the first task_count_ are in use.
  std::vector<NarrowPhase> narrow_phases_;
  std::vector<std::vector<SolverContact>> contacts_;
  size_t task_count_ = 1;
  ContactSolver contact_solver_;
  JointSolver joint_solver_;
  ContinuousCollision continuous_;
  ContactLog log_;
};

}  // namespace tactus::internal
