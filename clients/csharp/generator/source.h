// Writes the C# of a library's games. Runtime/Lanes.cs explains how a struct holds its lanes.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "sim/ecs/game.h"

namespace tactus::csharp {

struct LinkedGame {
  const Game* game = nullptr;
  // Its tactus_schema.fingerprint.
  uint64_t fingerprint = 0;
};

// One file of C# 9, with a namespace under Tactus.Games for each game.
std::string WriteSource(std::span<const LinkedGame> games);

}  // namespace tactus::csharp
