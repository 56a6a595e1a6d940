// What a game chooses about its ghosts, and hears of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"

namespace tactus {

struct GhostWorldOptions {
  // When snapshots are late, a moving ghost carries on for at most this long, and then waits.
  TimeSpan max_extrapolation = TimeSpan::Milliseconds(100);
  // A ghost whose Position changes between two snapshots by more than this many units a second, or by
  // more than this distance, has teleported: all its blended fields jump. Empty turns a rule off.
  std::optional<Fixed> teleport_speed = Fixed(100);
  std::optional<Fixed> teleport_distance;
  // Asked when a ghost that the server sends as predicted arrives or changes its components. False
  // shows it interpolated.
  std::function<bool(const GhostRef&)> should_predict;
  // Whose inputs and commands are recorded. Empty for a spectator.
  std::optional<PlayerId> player;
};

// Counts since the GhostWorld was made.
struct PredictionStats {
  // Snapshots in which a predicted ghost differed from what had been predicted for their tick.
  uint64_t corrections = 0;
  // Ticks that were predicted more than once.
  uint64_t resimulated_ticks = 0;
  // Ghosts that showed before the server sent them.
  uint64_t local_spawns = 0;
  // Those of them that the server never sent.
  uint64_t unconfirmed_spawns = 0;
};

// An event that a predicted system sent with Notify.
struct PredictedEvent {
  int64_t tick = 0;
  RecordValue value;
  // Empty for everyone.
  std::optional<PlayerId> recipient;
};

// A ghost that entered or left the client's world.
struct GhostAppearance {
  enum class Reason : uint8_t {
    kSpawned,
    kCameIntoView,
    kDestroyed,
    kLeftView,
    // The server's world was replaced, as by a restore. Those in the new one come into view.
    kReset,
  };

  Entity ghost;
  Reason reason = Reason::kSpawned;

  bool appeared() const { return reason == Reason::kSpawned || reason == Reason::kCameIntoView; }

  friend bool operator==(GhostAppearance, GhostAppearance) = default;
};

// The two moments that a client shows, in the server's ticks.
struct Timelines {
  // A little in the past, with its fraction.
  Fixed interpolation_tick;
  // A little ahead of the server.
  int64_t predicted_tick = 0;
};

}  // namespace tactus
