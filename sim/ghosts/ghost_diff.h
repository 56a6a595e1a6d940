// What a client must be told to get from one state's ghosts to another's.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// As a Patch, with lanes that last only for the call that it is passed to.
struct ComponentChange {
  const RecordType* type = nullptr;
  std::span<const Lane> lanes;
  // Bit i is set if type->fields[i] changed. All are set for a new component, and for a buffer whose
  // items changed.
  uint64_t fields = 0;
  // Set if the component is enableable, and is new or was switched.
  std::optional<bool> enabled;
};

// Hears of each ghost that differs: one Despawn, or one Begin and then its changes.
class GhostDiffSink {
 public:
  virtual ~GhostDiffSink() = default;

  // It is gone, or is no longer a ghost.
  virtual void Despawn(Entity ghost) = 0;
  virtual void Begin(Entity ghost, bool spawned) = 0;
  virtual void Change(const ComponentChange& change) = 0;
  virtual void Remove(const RecordType& type) = 0;
};

// Ghosts are entities with the Ghost component, less their server-only components. `before` is an
// earlier state in the same history, or null for a client that knows nothing.
void DiffGhosts(const WorldState* before, const WorldState& after, GhostDiffSink& sink);

}  // namespace tactus
