#pragma once

#include <span>

#include "sim/ecs/world_view.h"
#include "sim/systems/markers.h"

namespace tactus::internal {

// Sets each marker's stacked position, from its icon, position and progress. The first in a place is the
// lowest.
void StackMarkers(WorldView world, const MarkerCamera& camera, std::span<MarkerInfo> markers);

}  // namespace tactus::internal
