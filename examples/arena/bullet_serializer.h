#pragma once

#include "sim/ghosts/server/ghost_rules.h"

namespace tactus::arena {

// Encodes the ghost type that there is most of. It relies on no bullet changing its Ghost's mode.
GhostSerializer BulletSerializer();

}  // namespace tactus::arena
