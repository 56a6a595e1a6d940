#include "sim/ghosts/client/local_ids.h"

#include "sim/ghosts/client/ghost_options.h"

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

}  // namespace tactus::internal
