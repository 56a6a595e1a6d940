#include "sim/ghosts/client/predicted_ghosts.h"

#include <algorithm>
#include <utility>

#include "sim/ecs/world_view.h"

namespace tactus::internal {
namespace {

using Reason = GhostAppearance::Reason;

std::optional<Vec3> PositionIn(const GhostPicture* picture, Entity ghost) {
  const std::optional<GhostValues> values = picture == nullptr ? std::nullopt : picture->Find(ghost);
  return values ? values->position() : std::nullopt;
}

}  // namespace

PredictedGhosts::PredictedGhosts(Mirror& mirror, GhostTracker& tracker, const GhostWorldOptions& options)
    : mirror_(mirror),
      tracker_(tracker),
      predictor_(mirror, options.player,
                 InTicks(options.max_prediction, mirror.state().content()).FloorToInt()),
      smoother_(options, mirror.state().content()) {}

void PredictedGhosts::Rebase(const GhostUpdate& update) {
  outdated_ = false;
  predictor_.Rebase(update, [&](Entity ghost) {
    const GhostTrack* track = tracker_.FindReceived(ghost);
    if (track != nullptr) tracker_.LeaveBatch(ghost);
    return track == nullptr ? nullptr : &track->history.newest();
  });
}

void PredictedGhosts::Reset() {
  predictor_.Reset();
  smoother_.Clear();
  outdated_ = false;
  was_reset_ = true;
}

bool PredictedGhosts::Predict(const Timelines& timelines) {
  if (outdated_ && tracker_.newest()) Rebase({tracker_.newest()});
  const std::optional<int64_t> tick = predictor_.PredictTo(timelines.predicted_tick);
  const std::optional<int64_t> shown_tick = std::exchange(shown_tick_, tick);
  picture_ = tick ? predictor_.PictureAt(*tick) : nullptr;
  step_before_ = tick ? predictor_.PictureAt(*tick - 1) : nullptr;
  revised_ = shown_tick ? predictor_.PictureAt(*shown_tick) : nullptr;
  smoother_.BeginFrame(timelines);
  if (std::exchange(shown_version_, predictor_.version()) == predictor_.version() && tick == shown_tick)
    return false;
  for (const GhostPicture* ghosts : predictor_.sent()) {
    for (size_t i = 0; tick && i < ghosts->size(); ++i) {
      const Entity ghost = (*ghosts)[i].id;
      if (ghost.domain() == Domain::kGame) tracker_.Activate(ghost);
    }
  }
  return true;
}

bool PredictedGhosts::Simulates(const GhostTrack& track) const {
  return picture_ != nullptr && track.history.newest().predicted && track.id.domain() == Domain::kGame &&
         !track.end_tick;
}

void PredictedGhosts::SettleLocalGhosts(std::vector<Entity>& leaving,
                                        std::vector<GhostAppearance>& appearances) {
  const bool was_reset = std::exchange(was_reset_, false);
  const auto remove = [&](Entity ghost, Reason reason) {
    leaving.push_back(ghost);
    appearances.push_back({ghost, reason});
  };
  lost_.clear();
  std::erase_if(locals_, [&](const SpawnedGhost& local) {
    if (was_reset) return remove(local.id, Reason::kReset), true;
    if (picture_ != nullptr && picture_->Find(local.id)) return false;
    return lost_.push_back({local.id, local.name}), true;
  });

  entering_.clear();
  for (size_t i = 0; picture_ != nullptr && i < picture_->size(); ++i) {
    const GhostValues ghost = (*picture_)[i];
    const bool is_local = ghost.id.domain() == kLocalDomain;
    const GhostTrack* const track = is_local ? nullptr : tracker_.FindReceived(ghost.id);
    const bool enters =
        is_local ? was_reset || !mirror_.state().IsAlive(ghost.id)
                 : track != nullptr && track->entering && track->stage == GhostTrack::Stage::kShown;
    if (const std::optional<SpawnName> name = enters ? SpawnName::Of(ghost) : std::nullopt)
      entering_.push_back({ghost.id, *name});
  }

  // One that the run still spawns, or that the server sent, has ended, unless it enters under the server's
  // id.
  std::erase_if(lost_, [&](const SpawnedGhost& local) {
    if (std::ranges::count(entering_, local.name, &SpawnedGhost::name) > 0 ||
        !predictor_.HasSpawn(local.name))
      return false;
    return remove(local.id, Reason::kDestroyed), true;
  });
  MatchSpawns(lost_, entering_);
  for (const SpawnedGhost& local : lost_) {
    if (local.other) {
      appearances.push_back({local.id, Reason::kRenamedTo, local.other});
    } else {
      remove(local.id, Reason::kMispredicted);
      ++predictor_.stats().unconfirmed_spawns;
    }
  }
}

void PredictedGhosts::ShowLocalGhosts(std::vector<GhostAppearance>& appearances) {
  for (const SpawnedGhost& ghost : entering_) {
    if (ghost.other) {
      mirror_.Rename(*ghost.other, ghost.id);
      smoother_.Rename(*ghost.other, ghost.id);
    }
    if (ghost.id.domain() != kLocalDomain) {
      tracker_.FindReceived(ghost.id)->former = ghost.other;
      continue;
    }
    locals_.push_back({ghost.id, ghost.name});
    appearances.push_back({ghost.id, ghost.other ? Reason::kRenamedFrom : Reason::kSpawned, ghost.other});
    if (!ghost.other) ++predictor_.stats().local_spawns;
  }
  for (const SpawnedGhost& local : locals_) Show(local.id, true);
  predictor_.FreeLocalIds();
}

void PredictedGhosts::Show(Entity ghost, bool continues) {
  const WorldView view(mirror_.state());
  const std::optional<Vec3> revised = PositionIn(revised_, ghost);
  if (continues && revised && view.Has<Position>(ghost))
    smoother_.Correct(ghost, view.Position(ghost) - *revised);

  const GhostValues values = *picture_->Find(ghost);
  sample_.binding = values.binding;
  sample_.lanes.assign(values.lanes.begin(), values.lanes.end());
  sample_.written = false;
  mirror_.Show(ghost, {&sample_});

  const std::optional<Vec3> before = PositionIn(step_before_, ghost);
  smoother_.SetStep(ghost, before ? view.Position(ghost) - *before : Vec3());
}

}  // namespace tactus::internal
