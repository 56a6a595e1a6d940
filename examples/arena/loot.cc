#include "examples/arena/loot.h"

namespace tactus::arena {

std::optional<EntityProtoId> Roll(const LootTable& table, Random& random) {
  int64_t total = 0;
  for (const LootEntry& entry : table.entries) total += entry.weight;
  int64_t left = random.IntBetween(1, total);
  for (const LootEntry& entry : table.entries) {
    left -= entry.weight;
    if (left <= 0) return entry.item;
  }
  return std::nullopt;
}

}  // namespace tactus::arena
