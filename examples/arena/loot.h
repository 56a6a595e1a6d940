#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/random.h"

namespace tactus::arena {

struct LootEntry {
  EntityProtoId item;
  int32_t weight = 1;

  static constexpr auto Spec() {
    return PartSpec("LootEntry", Field("item", &LootEntry::item).Required(),
                    Field("weight", &LootEntry::weight).Positive());
  }
};

// A kind of prototype: `type: loot`.
struct LootTable {
  List<LootEntry, 8> entries;

  static constexpr auto Spec() { return PrototypeSpec("loot", Field("entries", &LootTable::entries)); }
};

// Each entry comes up in proportion to its weight. An empty table gives nothing.
std::optional<EntityProtoId> Roll(const LootTable& table, Random& random);

}  // namespace tactus::arena
