#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/world_state.h"
#include "sim/math/vector.h"

namespace tactus::rpc {

// An entity must match every part that is given.
struct EntityFilter {
  std::vector<Entity> ids;
  const EntityPrototype* prototype = nullptr;
  std::vector<const RecordType*> components;
  std::optional<Box> region;
};

// Whether the API shows it: singletons and seats stay hidden.
inline bool IsVisible(const WorldState& state, Entity entity) {
  return state.IsAlive(entity) && entity.domain() != Domain::kHidden;
}

// Offers `take` the matches from position `from` on, by domain and then slot, until it declines one.
// Returns the position to go on from, unless it reached the end. So as not to hold up a tick, it also
// stops after looking at 100,000 entities.
std::optional<uint64_t> SearchEntities(const WorldState& state, EntityFilter filter, uint64_t from,
                                       FunctionRef<bool(Entity)> take);

}  // namespace tactus::rpc
