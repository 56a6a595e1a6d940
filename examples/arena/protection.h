#pragma once

#include "examples/arena/health.h"
#include "examples/arena/respawn.h"
#include "examples/arena/weapons.h"
#include "sim/ecs/system.h"

namespace tactus::arena {

class ProtectionSystem;

// Cancels all damage for a while after each respawn, or until its owner shoots.
struct SpawnProtection {
  TimeSpan duration = TimeSpan::Seconds(2);
  TimeSpan until;

  using Writers = WrittenBy<ProtectionSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("SpawnProtection", Field("duration", &SpawnProtection::duration).Positive(),
                         Field("until", &SpawnProtection::until).Deadline().Quantize(10));
  }
};

class ProtectionSystem : public System<ProtectionSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Protection"); }
  void Initialize() override;

 private:
  void OnRespawnedEvent(Entity entity, SpawnProtection& protection, const RespawnedEvent& event);
  void OnShotEvent(Entity entity, SpawnProtection& protection, const ShotEvent& event);
  void OnDamageAttemptEvent(Entity entity, const SpawnProtection& protection, DamageAttemptEvent& event);
};

}  // namespace tactus::arena
