#pragma once

#include "sim/ghosts/server/ghost_rules.h"

namespace tactus::arena {

// Encodes the ghost type that there is most of.
GhostSerializer BulletSerializer();

}  // namespace tactus::arena
