#include "examples/arena/arena.h"
#include "sim/guests/guest_games.h"
#include "sim/systems/builtins.h"

namespace tactus {

// The stock command's own game is the built-ins alone. It hosts the arena too, for scenes that name it.
void DefineGame(GameBuilder& game) { game.Extension<GuestGames>().Add(BuildGame(arena::DefineArena)); }

}  // namespace tactus
