// How version 1 of the built-in rules seeded a RandomStream. Only its journals and replays use this: a client
// cannot predict these seeds, and one that is sent them can work out the world's.
#pragma once

#include <cstdint>

#include "sim/base/hasher.h"
#include "sim/systems/prediction.h"

namespace tactus::internal::rules1 {

// `key` is null for an entity that has none.
inline uint64_t StreamSeed(uint64_t world_seed, Entity entity, EntityProtoId prototype, const SpawnKey* key) {
  if (key == nullptr) return Random(world_seed, entity.id()).NextU64() | 1;
  Hasher hasher;
  hasher.Add(world_seed);
  hasher.Add(prototype.hash());
  for (const int64_t word : {key->player, key->input_tick, key->ordinal})
    hasher.Add(static_cast<uint64_t>(word));
  return hasher.Finish() | 1;
}

}  // namespace tactus::internal::rules1
