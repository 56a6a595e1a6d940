// Finds on one machine what would make peers desync, by running every frame in several ways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/netplay/diagnosis/state_diff.h"
#include "sim/netplay/random_play/command_tally.h"

namespace tactus {

inline constexpr int32_t kMaxSyncTestDepth = 64;

struct SyncTestOptions {
  int64_t ticks = 600;
  // How many frames each rewind goes back, from 1 to kMaxSyncTestDepth.
  int32_t depth = 8;
  // They join, leave, change their inputs and send commands at random. From 0 to kMaxPlayers.
  int32_t players = 4;
  // Of the players. The world has its own.
  uint64_t seed = 1;
  size_t most_differences = 20;
};

// The ways of running a frame, in the order that they are tried.
enum class SyncCheck : uint8_t {
  kSave,    // A saved state, which copies only what was marked as written, equals the world.
  kTwin,    // A second world runs the same frames.
  kRewind,  // A world runs a wrong guess, rewinds, and runs the last frames again.
  kReload,  // A new world is read from an image of the frame before.
};

struct SyncFault {
  SyncCheck check = SyncCheck::kSave;
  int64_t tick = 0;
  // The first system after which the states differ. Empty if they did before any ran: in making or
  // restoring the world, or in the handler of a command.
  std::string system;
  // The first run is on the left.
  StateDiff diff;
};

struct SyncTestReport {
  // How far the first run got.
  int64_t tick = 0;
  // Frames that were run once more and compared.
  int64_t compared_frames = 0;
  // Of the first run.
  CommandTally commands;
  // The test stops at the first.
  std::optional<SyncFault> fault;
};

// Compares the whole state after every system. An error means bad options, or that a step failed.
Result<SyncTestReport> RunSyncTest(const Scene& scene, const SyncTestOptions& options);
// Runs `options.ticks` more ticks.
Result<SyncTestReport> RunSyncTest(const WorldState& start, const SyncTestOptions& options);

// "save", "twin", "rewind" or "reload".
std::string_view NameOf(SyncCheck check);
std::string_view LikelyCause(SyncCheck check);
// Several lines, each with its line break.
std::string ToString(const SyncFault& fault);

}  // namespace tactus
