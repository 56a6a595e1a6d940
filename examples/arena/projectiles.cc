#include "examples/arena/projectiles.h"

#include "sim/systems/prediction.h"

namespace tactus::arena {

void ProjectileSystem::Update() {
  const std::optional<Box>& bounds = world().settings().bounds;
  world().Each(
      [&](Entity entity, const Projectile& projectile, const Position& position, const Velocity& velocity) {
        const Vec3 end = position.value + Over(velocity.value, world().tick_length());
        const std::optional<Entity> victim = FirstVictim(projectile, position.value, end);
        if (victim) world().System<HealthSystem>().Damage(*victim, projectile.damage, projectile.shooter);
        if (victim || (bounds && !bounds->Contains(end))) world().Despawn(entity);
      });
}

void ProjectileSystem::Launch(EntityProtoId prototype, Entity shooter, Vec2 velocity, int32_t damage) {
  if (!world().CanSpawn(prototype)) return;
  const auto spawn = [&](const auto&... owner) {
    world().Spawn(prototype, Position{world().Position(shooter)}, Velocity{ToVec3(velocity)},
                  Projectile{shooter, damage}, owner...);
  };
  // A player's shots are the player's to predict. The owner is copied, since spawning can move it.
  const GhostOwner* owner = world().Find<GhostOwner>(shooter);
  owner != nullptr ? spawn(GhostOwner(*owner)) : spawn();
}

std::optional<Entity> ProjectileSystem::FirstVictim(const Projectile& projectile, Vec3 from, Vec3 to) {
  for (const SpatialHit& hit : bodies_.In(world()).Raycast(from, to)) {
    if (hit.entity != projectile.shooter && IsInPlay(world(), hit.entity) &&
        world().System<HealthSystem>().IsLiving(hit.entity))
      return hit.entity;
  }
  return std::nullopt;
}

}  // namespace tactus::arena
