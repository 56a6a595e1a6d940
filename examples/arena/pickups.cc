#include "examples/arena/pickups.h"

namespace tactus::arena {

void PickupSystem::Update() {
  world().EachDue<PickupPad>([this](Entity entity, PickupPad& pad) { Restock(entity, pad); });
  world().Each([this](Entity item, const Pickup& pickup, const Position& position, const Radius& radius) {
    for (const SpatialHit& hit : fighters_.In(world()).Overlapping(position.value, radius.value)) {
      if (IsUsefulTo(hit.entity, pickup)) return Give(hit.entity, item, pickup);
    }
  });
}

bool PickupSystem::IsUsefulTo(Entity fighter, const Pickup& pickup) const {
  const Armed* armed = world().Find<Armed>(fighter);
  return (pickup.health > 0 && world().System<HealthSystem>().IsWounded(fighter)) ||
         (pickup.weapon && armed != nullptr && armed->in_hand() != pickup.weapon);
}

void PickupSystem::Restock(Entity entity, PickupPad& pad) {
  if (pad.item && world().IsAlive(*pad.item)) return;
  const std::optional<EntityProtoId> item = Roll(world().Prototype(pad.loot), world().random());
  if (item && world().CanSpawn(*item)) pad.item = world().Spawn(*item, Position{world().Position(entity)});
}

void PickupSystem::Give(Entity fighter, Entity item, const Pickup& pickup) {
  world().System<HealthSystem>().Heal(fighter, pickup.health);
  if (pickup.weapon) world().System<WeaponSystem>().Equip(fighter, *pickup.weapon);
  world().Log("pickup", fighter, " picked up ", item);
  world().Despawn(item);
}

}  // namespace tactus::arena
