// Plays a scene once, and then again in each way that must make no difference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/netplay/random_play/command_tally.h"
#include "sim/netplay/random_play/random_players.h"

namespace tactus::determinism {

struct TickHash {
  int64_t tick = 0;
  uint64_t hash = 0;
};

struct Recording {
  std::vector<Frame> frames;
  // Of the new world, and then after each frame.
  std::vector<TickHash> hashes;
  CommandTally commands;
};

// The players of every pinned run, and the seed of the generator that RandomFrame draws from.
inline constexpr RandomPlayers kPlayers = {.send_commands = true};
inline constexpr uint64_t kPlayersSeed = 1;

enum class Players : uint8_t { kNone, kRandom };

// Runs the scene to `ticks` with the default options. The players are the same in every call.
Result<Recording> RecordScene(const Scene& scene, int64_t ticks, Players players);

// Replays the recording in every variant. Gives a line for each that differs or fails, with its name, the
// first such tick and the likely cause.
std::vector<std::string> FindDivergences(const Scene& scene, const Recording& recording);

}  // namespace tactus::determinism
