// What a game tells a client, and reads from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "sim/base/executor.h"
#include "sim/ecs/game.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/netplay/diagnosis/state_diff.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// For lockstep and rollback clients.
struct SimulationOptions {
  static constexpr int32_t kMaxTicks = 128;

  // A rollback client runs at most this many ticks past the last confirmed one, and then stalls. Up to
  // kMaxTicks. 0 is half a second's worth, and at least 16.
  int32_t max_rollback = 0;
  // It shows the world at least this many ticks later than it could, so that it guesses less. Up to
  // kMaxTicks.
  int32_t input_delay = 0;
  // A client that is behind runs at most this many confirmed frames in one update. From 1.
  int32_t max_frames_per_update = 64;
  // As in WorldOptions.
  Executor* executor = nullptr;
  // The input delay rises with the latency, to as many whole ticks as fit in this. Up to 1 s, and 0 keeps it
  // at `input_delay`.
  TimeSpan max_input_delay = TimeSpan::Milliseconds(50);
  // False makes a thin client, as for a load test: it sends inputs and reads frames, but runs none, so its
  // world stays as it was when it joined.
  bool runs_frames = true;
};

struct SessionOptions {
  // The world's bare name, such as "demo".
  std::string world;
  // The seat to take. Empty for a spectator, or for the seat of a player's token.
  std::optional<PlayerId> player;
  std::optional<TeamId> team;
  ClientMode mode = ClientMode::kGhost;
  // These two are for ghost clients. The budget is for each snapshot, from 64 bytes up, or 0 for none.
  View view;
  int32_t max_snapshot_bytes = 0;
  // Null for a thin ghost client, which decodes and acknowledges but keeps no world.
  std::shared_ptr<const Game> game;
  GhostWorldOptions ghosts;
  SimulationOptions simulation;
  // As in Hello.
  uint64_t content_hash = 0;
  std::string resume_token;
};

struct SessionStats {
  // The newest tick that the server has sent.
  int64_t server_tick = 0;
  // As in ClientClock.
  TimeSpan round_trip;
  TimeSpan jitter;
  TimeSpan interpolation_delay;
  uint64_t reconnects = 0;
  uint64_t full_state_requests = 0;
  // Lost at the server, or because too many came between two updates.
  uint64_t missed_events = 0;
  // Ticks that were run again, after a wrong guess or a correction.
  uint64_t resimulated_ticks = 0;

  // Of a ghost client.

  // Whole ones that were decoded, and their PACKED bytes.
  uint64_t snapshots = 0;
  uint64_t snapshot_bytes = 0;
  // Of the newest snapshot. Singletons and seats count as ghosts.
  uint64_t ghosts = 0;
  // The tick of the last input that the newest snapshot reflects.
  int64_t applied_input_tick = 0;
  // As in PredictionStats.
  uint64_t corrections = 0;

  // Of a lockstep or rollback client.

  // The last confirmed tick that it has run.
  int64_t confirmed_tick = 0;
  // How many ticks pass before an input shows.
  int64_t input_delay = 0;
  uint64_t full_states = 0;
  uint64_t rollbacks = 0;
  // Updates in which max_rollback held it back.
  uint64_t stalls = 0;
  // Ticks that the server ran without this player's input, from the first that it had one for.
  uint64_t substituted_inputs = 0;
  uint64_t hash_checks = 0;
  uint64_t desyncs = 0;
};

enum class EventStatus : uint8_t {
  kConfirmed,  // It has happened.
  kPredicted,  // It is expected. It will come once more, as confirmed or as cancelled.
  kCancelled,  // It was expected, and did not happen.
};

struct ClientEvent : Event {
  EventStatus status = EventStatus::kConfirmed;
  // The game has not heard of it before. Play a sound only then.
  bool is_new = true;
  // The same each time that it comes.
  uint64_t id = 0;
};

// Empty if the event is of another type.
template <class T>
std::optional<T> EventAs(const Event& event) {
  const RecordType& type = TypeOf<T>();
  const bool is_same = event.record != nullptr ? event.record == &type : event.type == type.name;
  if (!is_same || event.lanes.size() != type.lane_count) return std::nullopt;
  return FromLanes<T>(event.lanes);
}

// Where a client's world parted from the server's.
struct Desync {
  // The first tick whose state differs. Unless `exact`, an earlier one after `agreed_tick` can differ too.
  int64_t tick = 0;
  bool exact = false;
  // The last tick whose hash agreed.
  int64_t agreed_tick = 0;
  // At `tick`, with the server's values on the left. Empty if the server no longer had that state.
  StateDiff diff;
  // Set if a system failed on the client alone.
  std::string failure;

  // One line, as the server's admin log has it.
  std::string ToString() const;
};

}  // namespace tactus::netplay
