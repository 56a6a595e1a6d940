// What a game tells a ghost client, and reads from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "sim/ecs/game.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

struct SessionOptions {
  // The world's bare name, such as "demo".
  std::string world;
  // The seat to take. Empty for a spectator.
  std::optional<PlayerId> player;
  std::optional<TeamId> team;
  View view;
  // A byte budget for each snapshot, from 64 up, or 0 for none.
  int32_t max_snapshot_bytes = 0;
  // Null for a thin client, which decodes and acknowledges but keeps no world.
  std::shared_ptr<const Game> game;
  GhostWorldOptions ghosts;
};

struct SessionStats {
  // Whole ones that were decoded, and their PACKED bytes.
  uint64_t snapshots = 0;
  uint64_t snapshot_bytes = 0;
  uint64_t full_state_requests = 0;
  // Lost at the server, or because too many came between two updates.
  uint64_t missed_events = 0;
  // Of the newest snapshot. Singletons and seats count as ghosts.
  int64_t server_tick = 0;
  uint64_t ghosts = 0;
  // The tick of the last input that the newest snapshot reflects.
  int64_t applied_input_tick = 0;
  // As in ClientClock.
  TimeSpan round_trip;
  TimeSpan jitter;
  TimeSpan interpolation_delay;
};

// Empty if the event is of another type.
template <class T>
std::optional<T> EventAs(const Event& event) {
  const RecordType& type = TypeOf<T>();
  if (event.type != type.name || event.lanes.size() != type.lane_count) return std::nullopt;
  return FromLanes<T>(event.lanes);
}

}  // namespace tactus::netplay
