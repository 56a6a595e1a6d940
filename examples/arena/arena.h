#pragma once

#include "sim/ecs/game.h"

namespace tactus::arena {

// Registers every feature.
void DefineArena(GameBuilder& game);

}  // namespace tactus::arena
