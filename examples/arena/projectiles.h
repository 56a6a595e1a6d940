#pragma once

#include <cstdint>
#include <optional>

#include "examples/arena/health.h"
#include "sim/ecs/system.h"
#include "sim/systems/spatial_index.h"

namespace tactus::arena {

class ProjectileSystem;

// It is spent on the first living body in its way, other than its shooter's, or on the arena's edge.
struct Projectile {
  std::optional<Entity> shooter;
  int32_t damage = 1;

  using Writers = WrittenBy<ProjectileSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Projectile", Field("shooter", &Projectile::shooter),
                         Field("damage", &Projectile::damage).Positive().OnlyFor(SendFor::kPredicted));
  }
};

// Tests the whole path that each projectile is about to move, so no speed takes one through a body.
class ProjectileSystem : public System<ProjectileSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Projectile").InGroup(kPhysicsGroup).Before("Movement");
  }
  void Update() override;

  // From the shooter's centre. It does nothing while the world is full.
  void Launch(EntityProtoId prototype, Entity shooter, Vec2 velocity, int32_t damage);

 private:
  std::optional<Entity> FirstVictim(const Projectile& projectile, Vec3 from, Vec3 to);

  // With the fighters that a ghost client only looks at, so that its shots stop at them.
  SpatialIndex<With<Health>, IncludePaused> bodies_;
};

}  // namespace tactus::arena
