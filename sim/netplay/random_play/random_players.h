#pragma once

#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/math/random.h"

namespace tactus {

struct RandomPlayers {
  // They are players 0 to count - 1, or as many of those as the world has seats for.
  int32_t count = 4;
  // Whether they also send the game's commands, which it is free to refuse.
  bool send_commands = false;
};

// A frame to follow `state`, from players who join, leave and change their inputs at random. Now
// and then it does not advance time. Golden hashes depend on every draw.
Frame RandomFrame(const WorldState& state, Random& random, const RandomPlayers& players = {});

}  // namespace tactus
