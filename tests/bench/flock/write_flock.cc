// Writes the world image of the flock of 10,000 to standard output.
#include <iostream>

#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "tests/bench/common/flock_scene.h"

int main() {
  const tactus::World world = *tactus::World::Create(tactus::bench::FlockScene({}));
  std::cout << tactus::WriteImage(world.state());
}
