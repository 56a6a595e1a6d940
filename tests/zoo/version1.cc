#include "sim/systems/builtins.h"
#include "tests/zoo/zoo.h"

void tactus::DefineGame(GameBuilder& game) { DefineZoo(game, 1); }
