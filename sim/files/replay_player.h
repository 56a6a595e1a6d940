// Runs a replay file once, from start to end, in little memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "sim/base/status.h"
#include "sim/ecs/world.h"
#include "sim/files/archive.h"
#include "sim/files/replay_file.h"
#include "sim/guests/game_registry.h"

namespace tactus {

struct PlaybackOptions {
  // It stops at the last frame of this tick, and reads no further.
  std::optional<int64_t> tick;
  WorldOptions world;
  size_t max_image_bytes = kMaxImageBytes;
  // Called after each frame, with how many ticks have run, and how many will; 0 if that is not known. An
  // error ends the playback.
  std::function<Status(int64_t done, int64_t total)> progress;
};

struct Playback {
  World world;
  int64_t first_tick = 0;
  int64_t frames = 0;
  // The checkpoint's own is one of them.
  int64_t hashes_checked = 0;
};

// Runs a replay file, and checks every hash on the way. Beside ReplayReader's errors: a wrong hash gives
// kDataLoss and names the tick, other rules give kFailedPrecondition, and a tick that the replay does not
// have gives kOutOfRange.
Result<Playback> PlayReplay(const GameRegistry& games, ByteSource file, const PlaybackOptions& options = {});

// The two ends of a playback, which ReplayCursor shares. The first gives the world of the checkpoint, if this
// build can go on from it. The second checks the state after the last frame.
Result<World> LoadReplayStart(const GameRegistry& games, const ReplayStart& start,
                              const PlaybackOptions& options = {});
Status CheckReplayEnd(const WorldState& state, const ReplayEnd& end);

}  // namespace tactus
