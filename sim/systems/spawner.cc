#include "sim/systems/spawner.h"

namespace tactus {

void SpawnerSystem::Update() {
  world().EachDue<Spawner>([this](Entity entity, Spawner& spawner) {
    if (spawner.remaining.value_or(1) > 0 && world().CanSpawn(spawner.prototype)) {
      if (spawner.remaining) --*spawner.remaining;
      SpawnOne(spawner, world().Position(entity));
    }
    if (spawner.remaining.value_or(1) <= 0) world().Remove<Spawner>(entity);
  });
}

void SpawnerSystem::SpawnOne(const Spawner& spawner, Vec3 at) {
  if (spawner.speed == 0) {
    world().Spawn(spawner.prototype, Position{at});
  } else {
    world().Spawn(spawner.prototype, Position{at}, Velocity{world().RandomDirection() * spawner.speed});
  }
}

}  // namespace tactus
