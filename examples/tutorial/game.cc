#include "examples/tutorial/plant.h"

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("garden", 1);
  game.Add<garden::Plant, garden::PlantSystem>();
}
