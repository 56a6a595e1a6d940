// A game whose ticks use every feature of the ECS at random, with a few dozen entities.
#pragma once

#include <string>
#include <string_view>

#include "sim/ecs/world.h"

namespace tactus::test {

// At tick 0, with players 1 and 2 seated.
World MakeBusyWorld(const WorldOptions& options = {});

// An image's bytes, edited, with a checksum to match.
std::string WithChecksumRepaired(std::string_view image);

// Reads any bytes as an image of `game`. If they are accepted, aborts unless the world then survives
// another image, a few ticks and a rewind. Returns the reader's verdict.
Status ExerciseImage(const std::shared_ptr<const Game>& game, std::string_view image);

}  // namespace tactus::test
