// Continuous collision: it keeps a fast body from passing through what lay in its way.
#pragma once

#include <utility>
#include <vector>

#include "sim/systems/physics/bodies.h"

namespace tactus::internal {

// Sweeps each fast body along its step, as it is turned at the end, and takes it back to where it first hit
// something. It keeps its velocity, so that the next tick has the contact and the bounce.
class ContinuousCollision {
 public:
  // The index must have the bodies where the solver left them.
  void Run(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs, const JointSet& joints,
           Bodies& bodies, WorkBudget& budget);

 private:
  struct Stop {
    Entity entity;
    Vec2 correction;
    // Of the tick, as a fraction.
    int32_t lost;
  };

  std::vector<Stop> stops_;
  // By awake slot.
  std::vector<uint8_t> is_fast_;
};

}  // namespace tactus::internal
