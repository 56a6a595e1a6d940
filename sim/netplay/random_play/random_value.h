#pragma once

#include <optional>
#include <vector>

#include "sim/ecs/schema/type_info.h"
#include "sim/ecs/world_state.h"
#include "sim/math/random.h"

namespace tactus {

// The lanes of a value that the world accepts from a player. Most numbers are small, and a few are at
// the ends of their range. References name the world's own entities and prototypes, and with a
// `player` mostly its own entities. A command's vectors are often places near an entity.
std::vector<Lane> RandomValue(const RecordType& type, const WorldState& state, Random& random,
                              std::optional<PlayerId> player = std::nullopt);
// For a client that has no world. Its entities are never alive.
std::vector<Lane> RandomValue(const RecordType& type, const Content& content, Random& random);

}  // namespace tactus
