#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/world_state.h"
#include "sim/math/fixed.h"
#include "sim/math/vector.h"

namespace tactus {
namespace internal {

class Smoother;
struct BlendedLane;

}  // namespace internal

namespace netplay {

// A world as it should be drawn: interpolated fields are blended between two ticks, and corrections to
// positions are smoothed. It only refers to its parts, which last until their owner's next update.
struct DrawnWorld {
  struct Progress {
    uint64_t frame = 0;
    bool paused = false;
  };

  // Null before the first state.
  const WorldState* state = nullptr;
  // The moment that is shown, in ticks.
  Fixed tick;
  // Of the last snapshot that `tick` has reached, since a ghost client's `state` has the newest's. Empty if
  // `state` is right.
  std::optional<Progress> reached;
  // Null if no position is smoothed.
  const internal::Smoother* smoother = nullptr;

  // The state of the tick before, to blend from. Null if `state` is shown as it is.
  const WorldState* before = nullptr;
  // How far back towards `before` to go, from 0 to 1.
  Fixed weight;
  // An entity that went farther than this in the tick has teleported, and is not blended.
  Fixed max_step = Fixed::Max();
  // The lanes to blend, by RecordType::index.
  const std::vector<std::vector<internal::BlendedLane>>* blended = nullptr;

  // Fills in the lanes of a component, which is no buffer, for rows of one chunk of a table that has it.
  void ReadRows(const internal::Table& table, uint32_t first_row, uint32_t count, const RecordType& type,
                Lane* lanes) const;
  // The lanes of those rows' Position where they are stored, if nothing is blended or smoothed. Otherwise
  // null.
  const Lane* StoredPositions(const internal::Table& table, uint32_t first_row) const;
  // As ReadRows for one entity, and for a client-only component too. Returns whether the entity has it.
  bool Read(Entity entity, const RecordType& type, Lane* lanes) const;
  // The origin for an entity that has none.
  Vec3 Position(Entity entity) const;
};

}  // namespace netplay
}  // namespace tactus
