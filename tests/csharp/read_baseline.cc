// What ReadBench.cs is timed against: C++ that turns the same positions into floats.
#include <cstdint>
#include <string_view>

#include "sim/ecs/components.h"
#include "sim/ecs/world_view.h"
#include "sim/files/save_file.h"
#include "sim/guests/game_registry.h"
#include "sim/systems/builtins.h"

// The state is never freed.
extern "C" const tactus::WorldState* BaselineOpen(const char* save, int32_t size) {
  const tactus::GameRegistry games(*tactus::BuildGame(tactus::DefineGame));
  return new tactus::WorldState(*tactus::ReadSaveFile(games, std::string_view(save, size)));
}

extern "C" void BaselineRead(const tactus::WorldState* state, float* out) {
  tactus::WorldView(*state).Each([&](const tactus::Position& position) {
    for (const tactus::Fixed axis : {position.value.x, position.value.y, position.value.z})
      *out++ = static_cast<float>(axis.raw()) / tactus::Fixed::kRawOne;
  });
}
