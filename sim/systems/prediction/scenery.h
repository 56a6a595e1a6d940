// The part of a level that ghost clients need exactly, to predict what moves in it.
#pragma once

#include <span>

#include "sim/ghosts/server/ghost_rules.h"

namespace tactus::internal {

// Whether these are the components of a collider or an obstacle that no built-in moves.
bool IsScenery(std::span<const RecordType* const> components);

// Scenery needs exact values, and a Shuttle needs prediction.
GhostNeed NeedOfLevelGhost(std::span<const RecordType* const> components);

}  // namespace tactus::internal
