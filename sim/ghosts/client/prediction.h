#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ghosts/client/predictor.h"
#include "sim/ghosts/client/smoother.h"
#include "sim/ghosts/client/spawn_matching.h"

namespace tactus::internal {

// What a GhostWorld keeps in order to predict, apart so that its header stays light.
struct Prediction {
  Prediction(Mirror& mirror, const GhostWorldOptions& options)
      : predictor(mirror, options.player,
                  InTicks(options.max_prediction, mirror.state().content()).FloorToInt()),
        smoother(options, mirror.state().content()) {}

  Predictor predictor;
  Smoother smoother;
  // The baseline lacks something that the game has asked for since the newest snapshot.
  bool outdated = false;
  // The local ghosts that show are of another history.
  bool was_reset = false;

  // During an Advance, each is null if there is none: what to show, the tick before it, and what the
  // present run has for the tick that showed last.
  const GhostPicture* picture = nullptr;
  const GhostPicture* step_before = nullptr;
  const GhostPicture* revised = nullptr;
  // Of the picture that the mirror shows.
  std::optional<int64_t> shown_tick;
  uint64_t shown_version = 0;
  // Those in the mirror.
  std::vector<SpawnedGhost> locals;
  uint64_t local_spawns = 0;
  uint64_t unconfirmed_spawns = 0;

  // Reused.
  std::vector<SpawnedGhost> lost;
  std::vector<SpawnedGhost> entering;
  GhostSample sample;
};

}  // namespace tactus::internal
