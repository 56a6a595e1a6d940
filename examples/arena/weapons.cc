#include "examples/arena/weapons.h"

#include "examples/arena/controls.h"
#include "examples/arena/projectiles.h"
#include "examples/arena/respawn.h"

namespace tactus::arena {

void WeaponSystem::Initialize() { Subscribe<&WeaponSystem::OnRespawnedEvent>(); }

void WeaponSystem::Update() {
  world().Each<Without<Dead>>([this](Entity shooter, Armed& armed, const Intent& intent) {
    if (intent.controls.fire && world().now() >= armed.ready_at) Fire(shooter, armed, intent.controls.aim);
  });
}

void WeaponSystem::Equip(Entity fighter, ProtoId<Weapon> weapon) {
  if (Armed* armed = world().TryEdit<Armed>(fighter)) armed->picked_up = weapon;
}

void WeaponSystem::Fire(Entity shooter, Armed& armed, Angle aim) {
  const Weapon& weapon = world().Prototype(armed.in_hand());
  // A held trigger adds to the deadline, so the rate is exact at any tick rate. A rest saves up no shots.
  if (world().now() - armed.ready_at >= world().tick_length()) armed.ready_at = world().now();
  armed.ready_at += weapon.cooldown;

  Angle heading = aim - Angle::Degrees(weapon.spread.ToDegrees() * (weapon.pellets - 1) / 2);
  for (int32_t i = 0; i < weapon.pellets; ++i, heading += weapon.spread) {
    world().System<ProjectileSystem>().Launch(weapon.projectile, shooter, Direction(heading) * weapon.speed,
                                              weapon.damage);
  }
  ShotEvent event{shooter, armed.in_hand(), aim};
  world().Notify(event);
  world().Raise(shooter, event);
}

void WeaponSystem::OnRespawnedEvent(Entity, Armed& armed, const RespawnedEvent&) { armed.picked_up.reset(); }

}  // namespace tactus::arena
