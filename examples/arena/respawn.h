#pragma once

#include <optional>

#include "sim/ecs/system.h"

namespace tactus::arena {

class RespawnSystem;
struct KillEvent;

struct SpawnPoint {
  static constexpr auto Spec() { return ComponentSpec("SpawnPoint"); }
};

// A fighter who is out of play.
struct Dead {
  TimeSpan delay = TimeSpan::Seconds(1);
  TimeSpan respawn_at;

  using Writers = WrittenBy<RespawnSystem>;
  static constexpr auto Spec() {
    return ComponentSpec(
               "Dead", Field("delay", &Dead::delay),
               Field("respawn_at", &Dead::respawn_at).Countdown(&Dead::delay).SendTo(Audience::kOwner))
        .Managed();
  }
};

// Raised at a fighter who starts a life.
struct RespawnedEvent {};

class RespawnSystem : public System<RespawnSystem> {
 public:
  // The choice of a spawn point needs the whole arena.
  static constexpr SystemSpec Spec() { return SystemSpec("Respawn").NotPredicted(); }
  void Initialize() override;
  void Update() override;

  // Starts a life at the spawn point that is farthest from the living, or on the spot if there is none.
  void Respawn(Entity fighter);

 private:
  std::optional<Vec3> SafestSpawnPoint(Entity fighter) const;
  Fixed DistanceToNearestEnemy(Entity fighter, Vec3 point) const;
  void OnKillEvent(const KillEvent& event);
};

}  // namespace tactus::arena
