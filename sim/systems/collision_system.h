#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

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
  // For Colliders. They bring an index up to date only at the first call in each run of a system. Client-only
  // systems have one of their own, so they cannot change what the others see.
  internal::ColliderIndex& IndexForRun();
  internal::ColliderIndex& IndexForClients() const;

  // How a fast body moved in this tick, so that sensors can tell what it crossed.
  struct FastMove {
    Entity body;
    Vec3 from;
    Vec3 step;
  };
  // For the built-ins, in order of slot. Physics fills it in each tick in which there is a body.
  std::vector<FastMove>& fast_moves() { return fast_moves_; }

 private:
  std::unique_ptr<internal::ColliderIndex> index_;
  mutable std::unique_ptr<internal::ColliderIndex> client_index_;
  // The runs in which each was last brought up to date for queries.
  std::optional<uint64_t> run_;
  mutable std::optional<uint64_t> client_run_;
  std::vector<FastMove> fast_moves_;
};

}  // namespace builtin
}  // namespace tactus
