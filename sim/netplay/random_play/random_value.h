#pragma once

#include <vector>

#include "sim/ecs/schema/type_info.h"
#include "sim/ecs/world_state.h"
#include "sim/math/random.h"

namespace tactus {

// The lanes of a value that the world accepts from a player. Most numbers are small, and a few are at
// the ends of their range. References name the world's own entities and prototypes.
std::vector<Lane> RandomValue(const RecordType& type, const WorldState& state, Random& random);
// For a client that has no world. Its entities are never alive.
std::vector<Lane> RandomValue(const RecordType& type, const Content& content, Random& random);

}  // namespace tactus
