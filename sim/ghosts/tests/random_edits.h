#pragma once

#include <cstdint>

#include "sim/ecs/world.h"
#include "sim/math/random.h"

namespace tactus::test {

// Players and teams count from 0.
inline constexpr int64_t kPlayerCount = 3;

// One of `count` choices.
inline int64_t Roll(Random& random, int64_t count) { return random.IntBetween(0, count - 1); }
// Within 20 units of the origin on each of the world's axes.
Vec3 RandomPoint(const WorldState& state, Random& random);
// Of the game or a marker. It is the default entity if the chosen domain is empty.
Entity RandomEntity(const WorldState& state, Random& random);

// These change a world of GhostGame().

void SpawnAtRandom(World& world, Random& random);
void EditAtRandom(World& world, Random& random);
// Moves whatever has a Velocity, and turns it.
void Drift(World& world, Random& random);

}  // namespace tactus::test
