#include "sim/ghosts/client/local_ids.h"

#include <algorithm>
#include <tuple>

#include "sim/ghosts/client/ghost_options.h"
#include "sim/math/wide.h"

namespace tactus::internal {

void LocalIds::BeginRun() {
  ids_.clear();
  for (auto& [name, spawn] : spawns_) spawn.entity.reset();
}

std::optional<Entity> LocalIds::Find(Entity entity) const {
  const auto found = ids_.find(entity);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Entity> LocalIds::Assign(Entity entity, const SpawnName& name, int64_t tick) {
  auto found = spawns_.find(name);
  if (found == spawns_.end()) {
    if (spawns_.size() == kMaxSpawns) return std::nullopt;
    found = spawns_.emplace(name, Spawn{pool_.Allocate(kLocalDomain, 0, 0, 0)}).first;
  }
  Spawn& spawn = found->second;
  if (spawn.entity) return std::nullopt;
  spawn.entity = entity;
  spawn.tick = tick;
  return ids_[entity] = spawn.id;
}

bool LocalIds::IsInRun(const SpawnName& name) const {
  const auto found = spawns_.find(name);
  return found != spawns_.end() && found->second.entity;
}

void LocalIds::FreeThrough(int64_t tick) {
  std::erase_if(spawns_, [&](const auto& item) {
    const Spawn& spawn = item.second;
    if (spawn.tick > tick) return false;
    if (spawn.entity) ids_.erase(*spawn.entity);
    pool_.Free(spawn.id, 0);
    return true;
  });
}

void MatchSpawns(std::span<SpawnedGhost> lost, std::span<SpawnedGhost> entering) {
  const auto order = [](const SpawnedGhost& ghost) { return std::tie(ghost.name, ghost.id); };
  std::ranges::sort(lost, std::less(), order);
  std::ranges::sort(entering, std::less(), order);
  const auto pair_with = [&](SpawnedGhost& ghost, int64_t drift) {
    if (ghost.other) return;
    SpawnName name = ghost.name;
    name.input_tick = WrappingAdd(name.input_tick, drift);
    for (SpawnedGhost& heir : std::ranges::equal_range(entering, name, std::less(), &SpawnedGhost::name)) {
      if (heir.other) continue;
      heir.other = ghost.id;
      ghost.other = heir.id;
      return;
    }
  };
  for (int64_t drift = 0; drift <= kMaxSpawnDrift; ++drift) {
    for (SpawnedGhost& ghost : lost) {
      pair_with(ghost, drift);
      pair_with(ghost, -drift);
    }
  }
}

}  // namespace tactus::internal
