#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/ghosts/client/input_record.h"
#include "sim/ghosts/client/predictor_world.h"

namespace tactus::internal {

// Keeps a picture of each tick from the newest snapshot to the predicted one, and runs the ticks again when
// a snapshot or the player's inputs give cause.
class Predictor {
 public:
  // The mirror must outlive it. It predicts at most `window` ticks past a snapshot.
  Predictor(Mirror& mirror, std::optional<PlayerId> player, int64_t window)
      : mirror_(mirror), player_(player), window_(window) {}

  // Each returns whether it names an entity that the baseline lacks, which calls for a Rebase.
  bool Record(int64_t tick, PlayerInput input);
  bool Record(int64_t tick, GameCommand command);
  // Takes the next snapshot, or the same one again.
  void Rebase(const GhostUpdate& update, Baseline::SampleOf sample_of);
  void Reset();

  // Returns the nearest tick that there is a picture of. Empty if nothing is predicted.
  std::optional<int64_t> PredictTo(int64_t tick);
  // Null outside the ticks that are predicted. It lasts until the next call that is not const.
  const GhostPicture* PictureAt(int64_t tick) const;
  // Between them, these have every ghost of the newest snapshot that is predicted, if any is.
  std::array<const GhostPicture*, 2> sent() const { return {pictures_.data(), &baseline_.held}; }
  // It differs whenever a picture may differ from the one that its tick had before.
  uint64_t version() const { return version_; }
  std::span<const PredictedEvent> events() const { return events_; }

  // Whether a spawn is in the newest snapshot, or in the prediction from it, though it may have ended since.
  bool HasSpawn(const SpawnName& name) const;
  // Call once the mirror shows the last prediction.
  void FreeLocalIds();

  // The caller counts the spawns.
  PredictionStats& stats() { return stats_; }
  const Status& last_failure() const { return last_failure_; }

 private:
  // Each is worse than the one before.
  enum class Verdict : uint8_t { kAgrees, kDiffers, kCorrects };

  int64_t base_tick() const { return baseline_.snapshot->tick; }
  int64_t last_tick() const { return base_tick() + static_cast<int64_t>(picture_count_) - 1; }

  bool LacksAny(const RecordType* type, std::span<const Lane> lanes) const;
  void DropPrediction();
  void SimulateTo(int64_t tick);
  // Completes next_.simulated with the ghosts that were held back.
  void AddHeld(const GhostPicture* guess);
  Verdict Judge(const GhostPicture& guess, const GhostUpdate& update);
  // The guess, with the server's ids for the local ghosts that it has sent. Null if the guess has none.
  const GhostPicture* Confirmed(const GhostPicture& guess);

  Mirror& mirror_;
  std::optional<PlayerId> player_;
  int64_t window_;
  InputRecord record_;
  LocalIds local_ids_;
  // Null until something is predicted.
  std::unique_ptr<PredictorWorld> world_;
  // The world is at last_tick().
  bool loaded_ = false;

  // Its `simulated` has become the first picture.
  Baseline baseline_;
  // Those past picture_count_ are spare.
  std::vector<GhostPicture> pictures_ = std::vector<GhostPicture>(1);
  size_t picture_count_ = 0;
  std::vector<PredictedEvent> events_;
  // The held ghosts that the prediction had despawned by the baseline's tick, in order.
  std::vector<Entity> held_despawned_;
  // The latest that any run has reached.
  int64_t farthest_tick_ = 0;
  uint64_t version_ = 0;
  PredictionStats stats_;
  Status last_failure_;

  // Reused.
  Baseline next_;
  GhostPicture confirmed_;
  Frame frame_;
};

}  // namespace tactus::internal
