#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/ecs/world_state.h"
#include "sim/math/random.h"

namespace tactus::internal {

// Picks the entities that a simulated player names, as a real one would select them: a few of one kind, and
// mostly its own.
//
// Each game records ownership in its own way, so an entity counts as a player's if it has the player's number
// in a field with "owner" or "player" in its name. Without such a field, the player's team in one with "team"
// in its name will do.
class EntityPicker {
 public:
  // The state must not change while this exists. With no player, no entity is favoured.
  EntityPicker(const WorldState& state, std::optional<PlayerId> player) : state_(state), player_(player) {}

  // Up to `count` different entities with the same prototype and components. With `own` they are the
  // player's, if it has any. Every kind is as likely, however many there are of it.
  std::vector<Entity> Pick(size_t count, bool own, Random& random);

 private:
  // A list for each kind that has any.
  const std::vector<std::vector<Entity>>& OwnEntities();

  const WorldState& state_;
  const std::optional<PlayerId> player_;
  std::optional<std::vector<std::vector<Entity>>> own_;
};

}  // namespace tactus::internal
