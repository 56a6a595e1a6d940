#pragma once

#include <cstdint>

#include "sim/ecs/game.h"

namespace tactus {

// A game with a record of every role, a field of every type, and names that C# would stumble on. The arena is
// its guest.
void DefineZoo(GameBuilder& game, uint32_t version);

}  // namespace tactus
