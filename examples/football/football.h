#pragma once

#include "sim/ecs/game.h"

namespace tactus::football {

// Registers every feature.
void DefineFootball(GameBuilder& game);

}  // namespace tactus::football
