#include "examples/arena/protection.h"

#include <algorithm>

namespace tactus::arena {

void ProtectionSystem::Initialize() {
  Subscribe<&ProtectionSystem::OnRespawnedEvent>();
  Subscribe<&ProtectionSystem::OnShotEvent>();
  Subscribe<&ProtectionSystem::OnDamageAttemptEvent>();
}

void ProtectionSystem::OnRespawnedEvent(Entity, SpawnProtection& protection, const RespawnedEvent&) {
  protection.until = world().now() + protection.duration;
}

void ProtectionSystem::OnShotEvent(Entity, SpawnProtection& protection, const ShotEvent&) {
  protection.until = std::min(protection.until, world().now());
}

void ProtectionSystem::OnDamageAttemptEvent(Entity, const SpawnProtection& protection,
                                            DamageAttemptEvent& event) {
  if (world().now() < protection.until) event.Cancel();
}

}  // namespace tactus::arena
