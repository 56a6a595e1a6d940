#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/ghosts/client/mirror.h"

namespace tactus {
namespace internal {

class GhostTracker;
class PredictedGhosts;
class Smoother;
struct GhostTrack;

}  // namespace internal

// A client's world: snapshots go in, and ghosts appear, move and disappear as its timelines reach them.
// Entities have the server's ids, or ones of kLocalDomain until the server sends them. It has no clock, and
// trusts nothing in a snapshot.
class GhostWorld {
 public:
  // Client-only systems run once for each tick of the interpolation timeline, but at most this often in
  // one Advance.
  static constexpr int64_t kMaxTicksPerAdvance = 8;

  // The content is the ClientContent of this client's player. The snapshots' schema must be of the same Game.
  static Result<std::unique_ptr<GhostWorld>> Create(std::shared_ptr<const Content> content,
                                                    GhostWorldOptions options = {});

  ~GhostWorld();

  // Takes the next snapshot. Nothing shows before Advance. One with an earlier tick than the last implies
  // Reset. After an error no ghost has changed.
  Status Receive(const GhostUpdate& update);
  // The snapshots to come are of another history: every ghost leaves at the next Advance, and the recorded
  // inputs and commands are dropped.
  void Reset();

  // Shows the world at these times, which go back only after a reset. An error is a client-only system's.
  Status Advance(const Timelines& timelines);

  // Read it with WorldView. Its tick is the whole part of the interpolation tick.
  const WorldState& state() const { return mirror_.state(); }
  // Of the last Advance: first those that left, and then those that entered.
  std::span<const GhostAppearance> appearances() const { return appearances_; }

  // The player's input, as it was sent. It stands from the step that reaches `tick`, and replaces those
  // for the same or a later tick.
  void RecordInput(int64_t tick, PlayerInput input);
  // It is predicted in the step that reaches `tick`, and in no other.
  void RecordCommand(int64_t tick, GameCommand command);
  // Chooses how this client shows a ghost whenever the server sends it as predicted, until it leaves the
  // snapshots.
  void SetPredicted(Entity ghost, bool predicted);
  // Where to draw a ghost: its Position, plus what is left of its corrections and changes of mode.
  Vec3 DisplayPosition(Entity ghost) const;
  const internal::Smoother& smoother() const;
  PredictionStats prediction_stats() const;
  // The last failure of a system or a command in the prediction, which went on without the rest of it.
  const Status& prediction_failure() const;
  // All that the present prediction has sent in the ticks after the newest snapshot, in order. Ask between
  // Advance and the next Receive or record.
  std::span<const PredictedEvent> predicted_events() const;

  // For a predicted ghost that shows, the tick of the server's values that it is predicted from. Empty for
  // any other, and for a local one. Ask between Advance and the next Receive.
  std::optional<int64_t> PredictedValuesTick(Entity ghost) const;
  // Ghosts that were received and wait for their timeline.
  size_t placeholder_count() const;
  // Ghosts that Advance has work for one by one. Those at rest and those in batches are not among them.
  size_t active_count() const;

 private:
  using Track = internal::GhostTrack;

  GhostWorld(World world, GhostWorldOptions options);

  void UpdateStage(Track& track, const Timelines& timelines);
  void Finish(Track& track);
  // Takes it out of the world, if it is there. It then waits as a placeholder, unless it has `finished`.
  void Withdraw(Track& track, bool finished, GhostAppearance::Reason reason);
  // Returns whether it has more to show.
  bool Show(Track& track, Fixed time);

  GhostWorldOptions options_;
  internal::Mirror mirror_;
  // In ticks.
  Fixed max_extrapolation_;
  // A snapshot came since the last Advance.
  bool changed_ = false;
  std::unique_ptr<internal::GhostTracker> tracker_;
  std::unique_ptr<internal::PredictedGhosts> predicted_;
  std::vector<GhostAppearance> appearances_;
  // Reused.
  std::vector<Entity> leaving_;
};

}  // namespace tactus
