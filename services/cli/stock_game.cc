#include "examples/arena/arena.h"
#include "examples/football/football.h"
#include "sim/guests/guest_games.h"
#include "sim/systems/builtins.h"

namespace tactus {

// The stock command's own game is the built-ins alone. It hosts the examples too, for scenes that name them.
void DefineGame(GameBuilder& game) {
  game.Extension<GuestGames>().Add(BuildGame(arena::DefineArena));
  game.Extension<GuestGames>().Add(BuildGame(football::DefineFootball));
}

}  // namespace tactus
