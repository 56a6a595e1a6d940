// Golden files, which pin the results of one version of the rules.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "tests/determinism/variants.h"

namespace tactus::determinism {

// The lines that start a file: what its columns are, and the versions that it pins.
std::string GoldenHeader(const Game& game);

// A line for tick 0, for each power of ten, and for the last tick. Both recordings must end at that one.
std::string GoldenLines(std::string_view scene_name, const Recording& without_players,
                        const Recording& with_players);

// The error quotes the first line that differs.
Status CompareWithGolden(std::string_view golden, std::string_view actual);

}  // namespace tactus::determinism
