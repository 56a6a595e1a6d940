#include "sim/systems/builtins.h"
#include "tests/compat/release1/tutorial/plant.h"

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("garden", 1);
  game.Add<garden::Plant, garden::PlantSystem>();
}
