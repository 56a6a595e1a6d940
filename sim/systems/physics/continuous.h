// Continuous collision: it keeps a fast body from passing through what lay in its way.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/collision/box_tree.h"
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

  // Fills targets_, if any bullet is fast.
  void IndexTargets(const ColliderIndex& index, const PairCache& pairs, Bodies& bodies);

  std::vector<Stop> stops_;
  // The whole ways of the fast bodies that are no bullets.
  collision::BoxTree targets_;
  std::vector<collision::BoxTree::Item> items_;
  // By awake slot.
  std::vector<uint8_t> is_fast_;
};

}  // namespace tactus::internal
