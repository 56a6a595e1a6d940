#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sim/ghosts/client/ghost_picture.h"

namespace tactus::internal {

// How many ticks from the predicted one a spawn can come, and still be the same to the eye.
inline constexpr int64_t kMaxSpawnDrift = 8;

// One of the player's spawns, under one id.
struct SpawnedGhost {
  Entity id;
  SpawnName name;
  // Set by MatchSpawns.
  std::optional<Entity> other;
};

// Pairs local ghosts that a prediction no longer has with ghosts that are about to enter: first those of the
// same name, and then, for each that is left, the nearest in time with its prototype and ordinal. It sorts
// both by name.
void MatchSpawns(std::span<SpawnedGhost> lost, std::span<SpawnedGhost> entering);

}  // namespace tactus::internal
