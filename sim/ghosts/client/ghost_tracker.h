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
#include "sim/ghosts/client/ghost_batch.h"
#include "sim/ghosts/client/ghost_history.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/ghosts/client/mirror.h"

namespace tactus::internal {

// A ghost, from when it is first in a snapshot until it has left both the snapshots and the world.
struct GhostTrack {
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
  // It is among GhostTracker::active().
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
  const GhostBatch* batch = nullptr;
  GhostHistory history;
};

// Turns snapshots into a track for each ghost, and hands ghosts between their own histories and batches.
class GhostTracker {
 public:
  // Past this many placeholders of ghosts that are already gone, those are dropped.
  static constexpr size_t kMaxDepartedPlaceholders = 65'536;

  // Both must outlive it.
  GhostTracker(Mirror& mirror, const GhostWorldOptions& options) : mirror_(mirror), options_(options) {}

  Status Check(const GhostSnapshot& snapshot);
  // The snapshot must have passed Check, and must not be earlier than the newest.
  void Receive(const GhostUpdate& update);
  // Ends every track, at a tick that any timeline has passed.
  void Reset();
  // Null before the first, and after a reset.
  const std::shared_ptr<const GhostSnapshot>& newest() const { return newest_; }

  // Null unless the newest snapshot has it.
  GhostTrack* FindReceived(Entity ghost) const;
  // The track that the world shows in a received ghost's slot, or null. The caller keeps it up to date.
  GhostTrack*& ShownAt(Entity ghost) { return SlotOf(ghost).shown; }

  // The tracks that need work one by one.
  std::span<const std::shared_ptr<GhostTrack>> active() const { return active_; }
  // Forgets those whose `active` has been cleared.
  void DropInactive();
  // These two are for a ghost that the newest snapshot has. The second gives it its history back, if a batch
  // shows it.
  void Activate(Entity ghost) { Activate(SlotOf(ghost).received); }
  void LeaveBatch(Entity ghost) { LeaveBatch(SlotOf(ghost).received); }

  // Returns whether a batch has taken the ghost over.
  bool JoinBatch(GhostTrack& track);
  // Writes the ghosts that batches show into the mirror. Both arguments are in ticks.
  void ShowBatches(Fixed time, Fixed max_extrapolation);

 private:
  struct Slot {
    // The ghost that the newest snapshot has here.
    std::shared_ptr<GhostTrack> received;
    // The one that the world has here. It is `received`, or else active.
    GhostTrack* shown = nullptr;
  };

  void ReceiveSection(const GhostUpdate& update, const std::shared_ptr<const GhostSection>& section,
                      const GhostSection* before);
  void ReceiveRow(const GhostUpdate& update, const GhostRef& ghost, const GhostBinding& binding,
                  bool is_regular);
  void AddSample(GhostTrack& track, int64_t tick, const GhostRef& ghost, const GhostBinding& binding);
  bool IsTeleport(const GhostSample& from, const GhostSample& to) const;
  // A ghost that goes farther in this many ticks has teleported.
  Fixed MaxStep(int64_t ticks) const;
  void Begin(Slot& slot, Entity ghost, const GhostUpdate& update);
  void End(Slot& slot, const GhostUpdate& update);
  void Activate(const std::shared_ptr<GhostTrack>& track);
  void LimitPlaceholders();
  Slot& SlotOf(Entity ghost);
  void LeaveBatch(const std::shared_ptr<GhostTrack>& track);
  void EndBatches();

  Mirror& mirror_;
  const GhostWorldOptions& options_;
  std::shared_ptr<const GhostSnapshot> newest_;
  uint64_t snapshot_count_ = 0;
  uint64_t track_count_ = 0;
  std::array<std::vector<Slot>, kDomainCount> slots_;
  std::vector<std::shared_ptr<GhostTrack>> active_;
  // For the sections of the newest snapshot that suit one. Their order decides nothing.
  std::map<const GhostBinding*, std::unique_ptr<GhostBatch>> batches_;
  // For each slot of the game's domain, whether its received ghost is in a batch.
  std::vector<uint8_t> is_batched_;

  // Reused.
  std::vector<Entity> leaving_;
  std::vector<Lane> scratch_;
};

}  // namespace tactus::internal
