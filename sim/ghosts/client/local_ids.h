#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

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

}  // namespace tactus::internal
