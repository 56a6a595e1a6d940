#include "examples/arena/arena.h"
#include "sim/systems/builtins.h"

void tactus::DefineGame(GameBuilder& game) { arena::DefineArena(game); }
