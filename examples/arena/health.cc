#include "examples/arena/health.h"

#include <algorithm>

#include "examples/arena/respawn.h"

namespace tactus::arena {

void HealthSystem::Initialize() { Subscribe<&HealthSystem::OnRespawnedEvent>(); }

bool HealthSystem::IsLiving(Entity entity) const {
  const Health* health = world().Find<Health>(entity);
  return health != nullptr && health->current > 0;
}

bool HealthSystem::IsWounded(Entity entity) const {
  return IsLiving(entity) && world().Get<Health>(entity).current < world().Get<Health>(entity).max;
}

void HealthSystem::Damage(Entity victim, int32_t amount, std::optional<Entity> attacker) {
  if (!IsLiving(victim) || !world().Attempt(victim, DamageAttemptEvent())) return;
  Health& health = world().Edit<Health>(victim);
  const int32_t dealt = std::min(amount, health.current);
  health.current -= dealt;
  world().Notify(HitEvent{victim, attacker, dealt});
  if (health.current == 0) Kill(victim, attacker);
}

void HealthSystem::Heal(Entity entity, int32_t amount) {
  if (!IsWounded(entity)) return;
  Health& health = world().Edit<Health>(entity);
  health.current += std::min(amount, health.max - health.current);
}

void HealthSystem::Kill(Entity victim, std::optional<Entity> killer) {
  if (killer) {
    world().Log("combat", *killer, " killed ", victim);
  } else {
    world().Log("combat", victim, " died");
  }
  KillEvent event{victim, killer};
  world().Notify(event);
  world().Broadcast(event);
}

void HealthSystem::OnRespawnedEvent(Entity, Health& health, const RespawnedEvent&) {
  health.current = health.max;
}

}  // namespace tactus::arena
