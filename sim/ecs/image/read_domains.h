#pragma once

#include "sim/base/bytes.h"
#include "sim/base/status.h"
#include "sim/ecs/image/stored_schema.h"
#include "sim/ecs/world_state.h"

namespace tactus::internal {

// Reads an image's ids and tables into a state that has its content, and no entity yet.
Status ReadDomains(ByteReader& in, const StoredSchema& schema, WorldState& state);

}  // namespace tactus::internal
