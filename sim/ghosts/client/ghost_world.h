#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ghosts/client/ghost_history.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/ghosts/client/mirror.h"

namespace tactus {
namespace internal {

class GhostBatch;
class Smoother;
struct Prediction;

}  // namespace internal

// A client's world: snapshots go in, and ghosts appear, move and disappear as its timelines reach them.
// Entities have the server's ids, or ones of kLocalDomain until the server sends them. It has no clock, and
// trusts nothing in a snapshot.
class GhostWorld {
 public:
  // Past this many placeholders of ghosts that are already gone, those are dropped.
  static constexpr size_t kMaxDepartedPlaceholders = 65'536;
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
  size_t active_count() const { return active_.size(); }

 private:
  // A ghost, from when it is first in a snapshot until it has left both the snapshots and the world.
  struct Track {
    enum class Stage : uint8_t { kPlaceholder, kShown, kFinished };

    Entity id;
    // Rises with each track, so it orders those of one slot.
    uint64_t serial = 0;
    int64_t first_tick = 0;
    GhostAppearance::Reason entry = {};
    // Set once it is gone from the snapshots.
    std::optional<int64_t> end_tick;
    GhostAppearance::Reason exit = {};
    Stage stage = Stage::kPlaceholder;
    // It is shown from this Advance on, and is not in the world yet.
    bool entering = false;
    // It is in active_.
    bool active = false;
    // The newest snapshot has no sample of it.
    bool held = false;
    // The world has the predictor's values of it.
    bool simulated = false;
    // The prediction has despawned it, so it waits as a placeholder for the server's word.
    bool despawned = false;
    // By SetPredicted.
    std::optional<bool> chosen_predicted;
    // The local ghost that it takes over from as it enters.
    std::optional<Entity> former;
    // The number of the last snapshot in which its row was looked at.
    uint64_t seen = 0;
    // The number of the last snapshot that it did not reach by a regular step, as GhostBatch means it.
    uint64_t last_irregular = 0;
    // While this shows it, it is not active and its history is out of date.
    const internal::GhostBatch* batch = nullptr;
    internal::GhostHistory history;
  };
  struct Slot {
    // The ghost that the newest snapshot has here.
    std::shared_ptr<Track> received;
    // The one that the world has here. It is `received`, or else active.
    Track* shown = nullptr;
  };

  GhostWorld(World world, GhostWorldOptions options);

  // Receiving
  Status Check(const GhostSnapshot& snapshot);
  void ReceiveSection(const GhostUpdate& update, const std::shared_ptr<const GhostSection>& section,
                      const GhostSection* before);
  void ReceiveRow(const GhostUpdate& update, const GhostRef& ghost, const internal::GhostBinding& binding,
                  bool is_regular);
  void AddSample(Track& track, int64_t tick, const GhostRef& ghost, const internal::GhostBinding& binding);
  bool IsTeleport(const internal::GhostSample& from, const internal::GhostSample& to) const;
  // A ghost that goes farther in this many ticks has teleported.
  Fixed MaxStep(int64_t ticks) const;
  void Begin(Slot& slot, Entity ghost, const GhostUpdate& update);
  void End(Slot& slot, const GhostUpdate& update);
  void Activate(const std::shared_ptr<Track>& track);
  void LimitPlaceholders();
  Slot& SlotOf(Entity ghost);

  // Batches
  // Returns whether a batch has taken the ghost over.
  bool JoinBatch(Track& track);
  // Gives the ghost its history back, if a batch shows it.
  void LeaveBatch(const std::shared_ptr<Track>& track);
  void EndBatches();

  // Showing
  void UpdateStage(Track& track, const Timelines& timelines);
  void Finish(Track& track);
  // Takes it out of the world, if it is there.
  void Withdraw(Track& track, Track::Stage next, GhostAppearance::Reason reason);
  // Returns whether it has more to show.
  bool Show(Track& track, Fixed time);

  // Predicting
  // Null unless the newest snapshot has it.
  Track* FindReceived(Entity ghost) const;
  void Rebase(const GhostUpdate& update);
  void ResetPrediction();
  // Returns whether there is a different picture to show.
  bool Predict(const Timelines& timelines);
  bool IsSimulated(const Track& track) const;
  void SettleLocalGhosts();
  void ShowLocalGhosts();
  // The picture must have it. `continues` if the world has its last predicted values.
  void ShowSimulated(Entity ghost, bool continues);

  GhostWorldOptions options_;
  internal::Mirror mirror_;
  // In ticks.
  Fixed max_extrapolation_;
  // Null before the first, and after a reset.
  std::shared_ptr<const GhostSnapshot> newest_;
  uint64_t snapshot_count_ = 0;
  uint64_t track_count_ = 0;
  // A snapshot came since the last Advance.
  bool changed_ = false;
  std::array<std::vector<Slot>, kDomainCount> slots_;
  std::vector<std::shared_ptr<Track>> active_;
  // For the sections of the newest snapshot that suit one. Their order decides nothing.
  std::map<const internal::GhostBinding*, std::unique_ptr<internal::GhostBatch>> batches_;
  // For each slot of the game's domain, whether its received ghost is in a batch.
  std::vector<uint8_t> is_batched_;
  std::vector<GhostAppearance> appearances_;
  std::unique_ptr<internal::Prediction> prediction_;

  // Reused.
  std::vector<Entity> leaving_;
  std::vector<Lane> scratch_;
};

}  // namespace tactus
