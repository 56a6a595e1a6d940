#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ecs/frame.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/ghosts/client/ghost_tracker.h"
#include "sim/ghosts/client/local_ids.h"
#include "sim/ghosts/client/mirror.h"
#include "sim/ghosts/client/predictor.h"
#include "sim/ghosts/client/smoother.h"

namespace tactus::internal {

// Shows what the predictor has run: it writes predicted ghosts into the mirror, smooths their corrections,
// and hands those that were spawned locally over to the server's ids.
class PredictedGhosts {
 public:
  // The mirror and the tracker must outlive it.
  PredictedGhosts(Mirror& mirror, GhostTracker& tracker, const GhostWorldOptions& options);

  Predictor& predictor() { return predictor_; }
  Smoother& smoother() { return smoother_; }

  // Starts again from the snapshot that the tracker has just received.
  void Rebase(const GhostUpdate& update);
  // The baseline lacks something that the game has asked for since that snapshot.
  void MarkOutdated() { outdated_ = true; }
  void Reset();

  // A frame starts with this, which the rest rely on. Returns whether there is a different picture to show,
  // in which case call SettleLocalGhosts before ghosts leave the mirror, and ShowLocalGhosts after.
  bool Predict(const Timelines& timelines);
  // Whether the prediction, and not the snapshots, has the ghost's values.
  bool Simulates(const GhostTrack& track) const;
  bool HasDespawned(const GhostTrack& track) const { return Simulates(track) && !picture_->Find(track.id); }
  void SettleLocalGhosts(std::vector<Entity>& leaving, std::vector<GhostAppearance>& appearances);
  void ShowLocalGhosts(std::vector<GhostAppearance>& appearances);
  // The picture must have it. `continues` if the world has its last predicted values.
  void Show(Entity ghost, bool continues);

 private:
  Mirror& mirror_;
  GhostTracker& tracker_;
  Predictor predictor_;
  Smoother smoother_;
  bool outdated_ = false;
  // The local ghosts that show are of another history.
  bool was_reset_ = false;

  // During a frame, each is null if there is none: what to show, the tick before it, and what the present run
  // has for the tick that showed last.
  const GhostPicture* picture_ = nullptr;
  const GhostPicture* step_before_ = nullptr;
  const GhostPicture* revised_ = nullptr;
  // Of the picture that the mirror shows.
  std::optional<int64_t> shown_tick_;
  uint64_t shown_version_ = 0;
  // Those in the mirror.
  std::vector<SpawnedGhost> locals_;

  // Reused.
  std::vector<SpawnedGhost> lost_;
  std::vector<SpawnedGhost> entering_;
  GhostSample sample_;
};

}  // namespace tactus::internal
