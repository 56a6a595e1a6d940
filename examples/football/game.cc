#include "examples/football/football.h"
#include "sim/systems/builtins.h"

void tactus::DefineGame(GameBuilder& game) { football::DefineFootball(game); }
