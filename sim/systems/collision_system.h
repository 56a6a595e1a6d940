#pragma once

#include <memory>

#include "sim/ecs/system.h"

namespace tactus {
namespace internal {
class ColliderIndex;
}  // namespace internal

namespace builtin {

// Keeps the one index of a world's colliders, which bodies, characters, sensors and queries share. A world
// makes it at its first use.
class CollisionSystem : public System<CollisionSystem> {
 public:
  CollisionSystem();
  ~CollisionSystem() override;

  static constexpr SystemSpec Spec() { return SystemSpec("tactus.Collision").InGroup(kPhysicsGroup); }

  // For the built-ins. It brings the index up to date, and fails the world if a system has made a collider
  // that is no valid shape.
  internal::ColliderIndex& FreshIndex();

 private:
  std::unique_ptr<internal::ColliderIndex> index_;
};

}  // namespace builtin
}  // namespace tactus
