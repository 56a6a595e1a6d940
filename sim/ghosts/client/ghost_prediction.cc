// The part of GhostWorld that shows what is predicted.
#include <algorithm>
#include <utility>

#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/client/prediction.h"

namespace tactus {
namespace {

using internal::GhostPicture;
using internal::GhostValues;
using internal::SpawnedGhost;
using internal::SpawnName;
using Reason = GhostAppearance::Reason;

std::optional<Vec3> PositionIn(const GhostPicture* picture, Entity ghost) {
  const std::optional<GhostValues> values = picture == nullptr ? std::nullopt : picture->Find(ghost);
  return values ? values->position() : std::nullopt;
}

}  // namespace

void GhostWorld::RecordInput(int64_t tick, PlayerInput input) {
  if (!options_.player) return;
  input.player = *options_.player;
  input.late_by = 0;
  prediction_->outdated |= prediction_->predictor.Record(tick, std::move(input));
}

void GhostWorld::RecordCommand(int64_t tick, GameCommand command) {
  if (!options_.player || (newest_ && tick <= newest_->tick)) return;
  command.player = *options_.player;
  prediction_->outdated |= prediction_->predictor.Record(tick, std::move(command));
}

void GhostWorld::SetPredicted(Entity ghost, bool predicted) {
  Track* const track = ghost.domain() == Domain::kGame ? FindReceived(ghost) : nullptr;
  if (track == nullptr || std::exchange(track->chosen_predicted, predicted) == predicted) return;
  track->history.SetPredicted(predicted);
  Activate(SlotOf(ghost).received);
  prediction_->outdated = true;
}

Vec3 GhostWorld::DisplayPosition(Entity ghost) const {
  return WorldView(state()).Position(ghost) + prediction_->smoother.OffsetOf(ghost);
}

PredictionStats GhostWorld::prediction_stats() const {
  PredictionStats stats = prediction_->predictor.stats();
  stats.local_spawns = prediction_->local_spawns;
  stats.unconfirmed_spawns = prediction_->unconfirmed_spawns;
  return stats;
}

const Status& GhostWorld::prediction_failure() const { return prediction_->predictor.last_failure(); }

std::span<const PredictedEvent> GhostWorld::predicted_events() const {
  return prediction_->predictor.events();
}

GhostWorld::Track* GhostWorld::FindReceived(Entity ghost) const {
  const std::vector<Slot>& slots = slots_[static_cast<size_t>(ghost.domain())];
  Track* const track = ghost.slot() < slots.size() ? slots[ghost.slot()].received.get() : nullptr;
  return track != nullptr && track->id == ghost ? track : nullptr;
}

void GhostWorld::Rebase(const GhostUpdate& update) {
  internal::Prediction& prediction = *prediction_;
  prediction.outdated = false;
  prediction.predictor.Rebase(update, [&](Entity ghost) {
    const Track* track = FindReceived(ghost);
    return track == nullptr ? nullptr : &track->history.newest();
  });
}

void GhostWorld::ResetPrediction() {
  prediction_->predictor.Reset();
  prediction_->smoother.Clear();
  prediction_->outdated = false;
  prediction_->was_reset = true;
}

bool GhostWorld::Predict(const Timelines& timelines) {
  internal::Prediction& prediction = *prediction_;
  internal::Predictor& predictor = prediction.predictor;
  if (prediction.outdated && newest_) Rebase({newest_});
  const std::optional<int64_t> tick = predictor.PredictTo(timelines.predicted_tick);
  const std::optional<int64_t> shown_tick = std::exchange(prediction.shown_tick, tick);
  prediction.picture = tick ? predictor.PictureAt(*tick) : nullptr;
  prediction.step_before = tick ? predictor.PictureAt(*tick - 1) : nullptr;
  prediction.revised = shown_tick ? predictor.PictureAt(*shown_tick) : nullptr;
  prediction.smoother.BeginFrame(timelines);
  if (std::exchange(prediction.shown_version, predictor.version()) == predictor.version() &&
      tick == shown_tick)
    return false;
  for (const GhostPicture* ghosts : predictor.sent()) {
    for (size_t i = 0; tick && i < ghosts->size(); ++i) {
      const Entity ghost = (*ghosts)[i].id;
      if (ghost.domain() == Domain::kGame) Activate(SlotOf(ghost).received);
    }
  }
  return true;
}

bool GhostWorld::IsSimulated(const Track& track) const {
  return prediction_->picture != nullptr && track.history.newest().predicted &&
         track.id.domain() == Domain::kGame && !track.end_tick;
}

void GhostWorld::SettleLocalGhosts() {
  internal::Prediction& prediction = *prediction_;
  const GhostPicture* const picture = prediction.picture;
  const bool was_reset = std::exchange(prediction.was_reset, false);
  const auto remove = [&](Entity ghost, Reason reason) {
    leaving_.push_back(ghost);
    appearances_.push_back({ghost, reason});
  };
  prediction.lost.clear();
  std::erase_if(prediction.locals, [&](const SpawnedGhost& local) {
    if (was_reset) return remove(local.id, Reason::kReset), true;
    if (picture != nullptr && picture->Find(local.id)) return false;
    return prediction.lost.push_back({local.id, local.name}), true;
  });

  prediction.entering.clear();
  for (size_t i = 0; picture != nullptr && i < picture->size(); ++i) {
    const GhostValues ghost = (*picture)[i];
    const bool is_local = ghost.id.domain() == kLocalDomain;
    const Track* const track = is_local ? nullptr : FindReceived(ghost.id);
    const bool enters = is_local
                            ? was_reset || !state().IsAlive(ghost.id)
                            : track != nullptr && track->entering && track->stage == Track::Stage::kShown;
    if (const std::optional<SpawnName> name = enters ? SpawnName::Of(ghost) : std::nullopt)
      prediction.entering.push_back({ghost.id, *name});
  }

  // One that the run still spawns, or that the server sent, has ended, unless it enters under the server's
  // id.
  std::erase_if(prediction.lost, [&](const SpawnedGhost& local) {
    if (std::ranges::count(prediction.entering, local.name, &SpawnedGhost::name) > 0 ||
        !prediction.predictor.HasSpawn(local.name))
      return false;
    return remove(local.id, Reason::kDestroyed), true;
  });
  MatchSpawns(prediction.lost, prediction.entering);
  for (const SpawnedGhost& local : prediction.lost) {
    if (local.other) {
      appearances_.push_back({local.id, Reason::kRenamedTo, local.other});
    } else {
      remove(local.id, Reason::kMispredicted);
      ++prediction.unconfirmed_spawns;
    }
  }
}

void GhostWorld::ShowLocalGhosts() {
  internal::Prediction& prediction = *prediction_;
  for (const SpawnedGhost& ghost : prediction.entering) {
    if (ghost.other) {
      mirror_.Rename(*ghost.other, ghost.id);
      prediction.smoother.Rename(*ghost.other, ghost.id);
    }
    if (ghost.id.domain() != kLocalDomain) {
      FindReceived(ghost.id)->former = ghost.other;
      continue;
    }
    prediction.locals.push_back({ghost.id, ghost.name});
    appearances_.push_back({ghost.id, ghost.other ? Reason::kRenamedFrom : Reason::kSpawned, ghost.other});
    if (!ghost.other) ++prediction.local_spawns;
  }
  for (const SpawnedGhost& local : prediction.locals) ShowSimulated(local.id, true);
  prediction.predictor.FreeLocalIds();
}

void GhostWorld::ShowSimulated(Entity ghost, bool continues) {
  internal::Prediction& prediction = *prediction_;
  const WorldView view(state());
  const std::optional<Vec3> revised = PositionIn(prediction.revised, ghost);
  if (continues && revised && view.Has<Position>(ghost))
    prediction.smoother.Correct(ghost, view.Position(ghost) - *revised);

  const GhostValues values = *prediction.picture->Find(ghost);
  internal::GhostSample& sample = prediction.sample;
  sample.binding = values.binding;
  sample.lanes.assign(values.lanes.begin(), values.lanes.end());
  sample.written = false;
  mirror_.Show(ghost, {&sample});

  const std::optional<Vec3> before = PositionIn(prediction.step_before, ghost);
  prediction.smoother.SetStep(ghost, before ? view.Position(ghost) - *before : Vec3());
}

}  // namespace tactus
