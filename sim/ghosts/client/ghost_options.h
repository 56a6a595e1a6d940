// What a game chooses about its ghosts, and hears of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/base/status.h"
#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"

namespace tactus {

// The domain of the ids that a client gives to the ghosts that it spawns ahead of the server. No server has
// it. Queries find these ghosts among the game's.
inline constexpr Domain kLocalDomain = static_cast<Domain>(kDomainCount);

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
  // Prediction runs at most this far past the newest snapshot, and then waits. 0 turns it off.
  TimeSpan max_prediction = TimeSpan::Seconds(1);
  // DisplayPosition spreads a correction over this time, unless it is farther than `snap_distance`.
  TimeSpan smoothing_time = TimeSpan::Milliseconds(150);
  Fixed snap_distance = 4;
  // And a change between predicted and interpolated over this.
  TimeSpan mode_blend_time = TimeSpan::Milliseconds(300);
  // This many ghosts of one kind are interpolated by whole columns, and fewer one by one. Both give the same
  // values.
  uint32_t min_batch = 32;

  // Fails for an option that is out of range.
  Status Check() const;
};

// Counts since the GhostWorld was made.
struct PredictionStats {
  // Snapshots in which a predicted ghost differed from what had been predicted for their tick.
  uint64_t corrections = 0;
  // Ticks that were predicted more than once.
  uint64_t resimulated_ticks = 0;
  // Ghosts that showed before the server sent them.
  uint64_t local_spawns = 0;
  // Those of them that left as kMispredicted.
  uint64_t unconfirmed_spawns = 0;
  // Every tick that was predicted, each time that it was.
  uint64_t simulated_ticks = 0;
  // Runs of a system or a command that failed, and were cut short.
  uint64_t failures = 0;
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
    // It was spawned locally, and the server did not bear that out.
    kMispredicted,
    // A locally spawned ghost goes on under another id: it leaves with the first, and enters with the second.
    kRenamedTo,
    kRenamedFrom,
  };

  Entity ghost;
  Reason reason = Reason::kSpawned;
  // For kRenamedTo the new id, and for kRenamedFrom the old one.
  std::optional<Entity> other;

  bool appeared() const {
    return reason == Reason::kSpawned || reason == Reason::kCameIntoView || reason == Reason::kRenamedFrom;
  }

  friend bool operator==(GhostAppearance, GhostAppearance) = default;
};

// The two moments that a client shows, in the server's ticks.
struct Timelines {
  // A little in the past, with its fraction.
  Fixed interpolation_tick;
  // A little ahead of the server.
  int64_t predicted_tick = 0;
  // How much of the step to `predicted_tick` DisplayPosition shows, from 0 to 1, for frames between ticks.
  Fixed predicted_fraction = 1;
};

}  // namespace tactus
