#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/system.h"

namespace tactus::arena {

class HealthSystem;
struct RespawnedEvent;

// It is 0 from a death until the respawn.
struct Health {
  int32_t current = 100;
  int32_t max = 100;

  using Writers = WrittenBy<HealthSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Health", Field("current", &Health::current).Positive(),
                         Field("max", &Health::max).Positive());
  }
};

// Raised at the victim, before any harm is done.
struct DamageAttemptEvent : AttemptEvent {};

// Sent to players.
struct HitEvent {
  Entity victim;
  std::optional<Entity> attacker;
  int32_t damage = 0;

  static constexpr auto Spec() {
    return EventSpec("Hit", Field("victim", &HitEvent::victim), Field("attacker", &HitEvent::attacker),
                     Field("damage", &HitEvent::damage));
  }
};

// Broadcast, and sent to players. The killer may have left since the shot.
struct KillEvent {
  Entity victim;
  std::optional<Entity> killer;

  static constexpr auto Spec() {
    return EventSpec("Kill", Field("victim", &KillEvent::victim), Field("killer", &KillEvent::killer));
  }
};

class HealthSystem : public System<HealthSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Health"); }
  void Initialize() override;

  // These see a death at once, while the Dead component waits for the running query to end.
  bool IsLiving(Entity entity) const;
  bool IsWounded(Entity entity) const;

  // Neither does anything to the dead.
  void Damage(Entity victim, int32_t amount, std::optional<Entity> attacker);
  void Heal(Entity entity, int32_t amount);

 private:
  void Kill(Entity victim, std::optional<Entity> killer);
  void OnRespawnedEvent(Entity entity, Health& health, const RespawnedEvent& event);
};

}  // namespace tactus::arena
