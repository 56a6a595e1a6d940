// The ids of the player's predicted spawns, and which of the server's ghosts take over from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "sim/ecs/storage/id_pool.h"
#include "sim/ghosts/client/ghost_picture.h"

namespace tactus::internal {

// Ids of kLocalDomain for the player's predicted spawns. A spawn keeps its id from one run to the next.
class LocalIds {
 public:
  // Past this many that no snapshot has reached, a spawn does not show before the server sends it.
  static constexpr size_t kMaxSpawns = 4096;

  // The predictor's entities are gone, and its next run starts.
  void BeginRun();
  // Of one of the predictor's entities in this run.
  std::optional<Entity> Find(Entity entity) const;
  // Empty past the limit, and for a name that this run has used.
  std::optional<Entity> Assign(Entity entity, const SpawnName& name, int64_t tick);
  // Whether this run has spawned it.
  bool IsInRun(const SpawnName& name) const;
  // Frees the ids of those spawned by this tick, none of which may still show.
  void FreeThrough(int64_t tick);

 private:
  struct Spawn {
    Entity id;
    int64_t tick = 0;
    // In this run.
    std::optional<Entity> entity;
  };

  IdPool pool_;
  std::map<SpawnName, Spawn> spawns_;
  std::map<Entity, Entity> ids_;
};

// How many ticks from the predicted one a spawn can come, and still be the same to the eye.
inline constexpr int64_t kMaxSpawnDrift = 8;

// One of the player's spawns, under one id.
struct SpawnedGhost {
  Entity id;
  SpawnName name;
  // Set by MatchSpawns.
  std::optional<Entity> other;
};

// Pairs local ghosts that a prediction no longer has with ghosts that are about to enter: first those of the
// same name, and then, for each that is left, the nearest in time with its prototype and ordinal. It sorts
// both by name.
void MatchSpawns(std::span<SpawnedGhost> lost, std::span<SpawnedGhost> entering);

}  // namespace tactus::internal
