#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ecs/world_view.h"
#include "sim/netplay/host/seating.h"
#include "sim/systems/match.h"
#include "sim/systems/play_rules.h"

namespace tactus {

// An idle world runs as soon as a player comes. In an ended one, one of the game's end conditions holds.
enum class RunState : uint8_t { kRunning, kPaused, kFailed, kIdle, kEnded };

// A hosted world at one moment.
struct WorldInfo {
  std::string id;
  RunState state = RunState::kFailed;
  std::string failure;
  int64_t epoch = 0;
  int64_t frame = 0;
  int64_t tick = 0;
  // The first that can be forked or replayed.
  int64_t oldest_tick = 0;
  // Empty for a failed world.
  std::optional<uint64_t> hash;
  int64_t entity_count = 0;
  int64_t viewer_count = 0;
  std::vector<netplay::PlayerInfo> players;
  // Since this server took the world up.
  int64_t desync_count = 0;
  MatchResult result;
  // Null if the world could not be loaded.
  std::shared_ptr<const Content> content;
};

// Leaves out the hash, the clients and the past.
inline WorldInfo DescribeWorld(const std::string& id, int64_t epoch, const WorldState& state) {
  return {.id = id,
          .state = PlayRules::WhyOver(state) ? RunState::kEnded
                   : state.paused()          ? RunState::kPaused
                                             : RunState::kRunning,
          .epoch = epoch,
          .frame = static_cast<int64_t>(state.frame()),
          .tick = state.tick(),
          .oldest_tick = state.tick(),
          .entity_count = static_cast<int64_t>(state.entity_count()),
          .result = WorldView(state).Singleton<MatchResult>(),
          .content = state.shared_content()};
}

}  // namespace tactus
