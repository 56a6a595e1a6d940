#pragma once

#include <memory>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/systems/relay_log.h"  // For RelayStateCommand, which whoever steps a world can put in a frame.

namespace tactus {

// Adds the built-in modules: the settings of play, relay logs, spawners, lifetimes, movement, steering,
// markers, matches and prediction.
void AddBuiltins(GameBuilder& game);

// The built-ins, plus whatever `define` adds.
Result<std::shared_ptr<const Game>> BuildGame(void (*define)(GameBuilder&) = nullptr);

// Each game that the tactus_game macro builds defines this function, and registers its parts there.
void DefineGame(GameBuilder& game);

}  // namespace tactus
