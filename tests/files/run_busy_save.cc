// Loads a save of the busy game from standard input, and prints its hash after 500 more ticks.
#include <iostream>
#include <iterator>
#include <string>

#include "services/journal/history.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"

int main() {
  const std::string file(std::istreambuf_iterator<char>(std::cin), {});
  const auto game = tactus::test::MakeBusyWorld().state().content().shared_game();
  tactus::World world(tactus::UnarchiveWorld(game, file).value());
  tactus::test::RunTicks(world, 500);
  std::cout << world.state().Hash();
}
