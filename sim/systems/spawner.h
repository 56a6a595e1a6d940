#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/system.h"

namespace tactus {

// Spawns a prototype at its own position, once each interval. It skips a turn while the world is full.
struct Spawner {
  EntityProtoId prototype;
  TimeSpan interval = TimeSpan::Seconds(1);
  TimeSpan next_update;
  // Unless 0, each entity starts at this speed in a random direction.
  Fixed speed;
  // How many more to spawn; empty for no end. The component removes itself at 0.
  std::optional<int64_t> remaining;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Spawner", Field("prototype", &Spawner::prototype).Required(),
                         Field("interval", &Spawner::interval),
                         Field("next_update", &Spawner::next_update).Timer(&Spawner::interval),
                         Field("speed", &Spawner::speed).AtLeast(0),
                         Field("remaining", &Spawner::remaining).AtLeast(0));
  }
};

class SpawnerSystem : public System<SpawnerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("tactus.Spawner"); }
  void Update() override;

 private:
  void SpawnOne(const Spawner& spawner, Vec3 at);
};

}  // namespace tactus
