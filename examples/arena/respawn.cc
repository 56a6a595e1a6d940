#include "examples/arena/respawn.h"

#include <algorithm>

#include "examples/arena/health.h"
#include "examples/arena/rules.h"

namespace tactus::arena {

void RespawnSystem::Initialize() { Subscribe<&RespawnSystem::OnKillEvent>(); }

void RespawnSystem::Update() {
  world().EachDue<Dead>([this](Entity fighter, Dead&) { Respawn(fighter); });
}

void RespawnSystem::Respawn(Entity fighter) {
  const std::optional<Vec3> point = SafestSpawnPoint(fighter);
  if (Position* position = world().TryEdit<Position>(fighter); position != nullptr && point)
    position->value = *point;
  world().Remove<Dead>(fighter);
  world().Raise(fighter, RespawnedEvent());
}

std::optional<Vec3> RespawnSystem::SafestSpawnPoint(Entity fighter) const {
  std::optional<Vec3> safest;
  Fixed most_room = -1;
  world().Each<With<SpawnPoint>>([&](const Position& point) {
    const Fixed room = DistanceToNearestEnemy(fighter, point.value);
    if (room <= most_room) return;
    most_room = room;
    safest = point.value;
  });
  return safest;
}

// Not by a spatial index, which would miss those who respawned earlier in this tick.
Fixed RespawnSystem::DistanceToNearestEnemy(Entity fighter, Vec3 point) const {
  Fixed nearest = Fixed::Max();
  world().Each([&](Entity other, const Position& position, const Health& health) {
    if (other != fighter && health.current > 0) nearest = std::min(nearest, Distance(point, position.value));
  });
  return nearest;
}

void RespawnSystem::OnKillEvent(const KillEvent& event) {
  world().Add(event.victim, Dead{.delay = world().Singleton<MatchRules>().respawn_delay});
}

}  // namespace tactus::arena
