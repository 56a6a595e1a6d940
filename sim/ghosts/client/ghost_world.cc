#include "sim/ghosts/client/ghost_world.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/ghost_batch.h"
#include "sim/ghosts/client/local_ids.h"
#include "sim/ghosts/client/predictor.h"
#include "sim/ghosts/client/smoother.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus {
namespace {

using internal::GhostBatch;
using internal::GhostBinding;
using internal::GhostPicture;
using internal::GhostSample;
using internal::GhostValues;
using internal::SpawnedGhost;
using internal::SpawnName;
using Reason = GhostAppearance::Reason;

std::optional<Vec3> PositionIn(const GhostPicture* picture, Entity ghost) {
  const std::optional<GhostValues> values = picture == nullptr ? std::nullopt : picture->Find(ghost);
  return values ? values->position() : std::nullopt;
}

}  // namespace

// What a GhostWorld keeps in order to predict, apart so that its header stays light.
struct internal::Prediction {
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

  // Reused.
  std::vector<SpawnedGhost> lost;
  std::vector<SpawnedGhost> entering;
  GhostSample sample;
};

Status GhostWorldOptions::Check() const {
  for (const auto& [name, time] : {std::pair("max_extrapolation", max_extrapolation),
                                   {"max_prediction", max_prediction},
                                   {"smoothing_time", smoothing_time},
                                   {"mode_blend_time", mode_blend_time}}) {
    if (time < TimeSpan() || time > TimeSpan::Seconds(10))
      return InvalidArgument(Concat(name, " must be from 0 to 10 s"));
  }
  return snap_distance < 0 ? InvalidArgument("snap_distance must not be negative") : Status();
}

Result<std::unique_ptr<GhostWorld>> GhostWorld::Create(std::shared_ptr<const Content> content,
                                                       GhostWorldOptions options) {
  TACTUS_RETURN_IF_ERROR(options.Check());
  Result<World> world = World::Create({std::move(content)}, {.role = WorldOptions::Role::kMirror});
  if (!world.ok()) return world.status();
  return std::unique_ptr<GhostWorld>(new GhostWorld(*std::move(world), std::move(options)));
}

GhostWorld::GhostWorld(World world, GhostWorldOptions options)
    : options_(std::move(options)),
      mirror_(std::move(world)),
      max_extrapolation_(internal::InTicks(options_.max_extrapolation, state().content())),
      prediction_(std::make_unique<internal::Prediction>(mirror_, options_)) {}

GhostWorld::~GhostWorld() = default;

// Showing ghosts as the timelines reach them.

Status GhostWorld::Advance(const Timelines& timelines) {
  const Fixed time = std::clamp(timelines.interpolation_tick, Fixed(), Fixed(kMaxReceivedTick));
  const int64_t tick = time.FloorToInt();
  const int64_t ticks_passed = std::clamp<int64_t>(tick - state().tick(), 0, kMaxTicksPerAdvance);
  mirror_.BeginFrame(tick, newest_ ? newest_->frame : state().frame(), newest_ && newest_->paused);

  appearances_.clear();
  leaving_.clear();
  const bool repaint = Predict({time, timelines.predicted_tick, timelines.predicted_fraction});
  for (const auto& track : active_) UpdateStage(*track, {time, timelines.predicted_tick});
  if (repaint) SettleLocalGhosts();
  mirror_.Remove(leaving_);
  for (const Entity ghost : leaving_) prediction_->smoother.Forget(ghost);
  if (repaint) ShowLocalGhosts();
  const Fixed max_extrapolation = newest_ && !newest_->paused ? max_extrapolation_ : Fixed();
  for (const auto& [binding, batch] : batches_) batch->Show(time, max_extrapolation, is_batched_, mirror_);
  for (const auto& track : active_) {
    track->active = track->stage == Track::Stage::kShown ? Show(*track, time) && !JoinBatch(*track)
                                                         : track->stage == Track::Stage::kPlaceholder;
  }
  std::erase_if(active_, [](const auto& track) { return !track->active; });
  // The timelines stand still, so nothing would fade.
  if (state().paused()) prediction_->smoother.Clear();
  return mirror_.EndFrame(ticks_passed, std::exchange(changed_, false) && state().paused());
}

void GhostWorld::UpdateStage(Track& track, const Timelines& timelines) {
  if (track.stage == Track::Stage::kFinished) return;
  if (!track.end_tick) track.despawned = IsSimulated(track) && !prediction_->picture->Find(track.id);
  if (track.despawned) {
    if (track.end_tick) return Finish(track);
    if (track.stage == Track::Stage::kShown) track.entry = Reason::kCameIntoView;
    return Withdraw(track, Track::Stage::kPlaceholder, Reason::kDestroyed);
  }
  if (track.stage == Track::Stage::kShown && !track.end_tick) return;
  const int64_t now =
      track.history.newest().predicted ? timelines.predicted_tick : timelines.interpolation_tick.FloorToInt();
  if (track.end_tick && now >= *track.end_tick) return Finish(track);
  if (track.stage == Track::Stage::kShown || now < track.first_tick) return;
  // A world has one entity in a slot, and the two timelines can want two. The later one has it.
  Slot& slot = SlotOf(track.id);
  if (slot.shown != nullptr && slot.shown->serial > track.serial) return Finish(track);
  if (slot.shown != nullptr) Finish(*slot.shown);
  slot.shown = &track;
  track.stage = Track::Stage::kShown;
  track.entering = true;
}

void GhostWorld::Finish(Track& track) { Withdraw(track, Track::Stage::kFinished, track.exit); }

void GhostWorld::Withdraw(Track& track, Track::Stage next, Reason reason) {
  if (std::exchange(track.stage, next) != Track::Stage::kShown) return;
  SlotOf(track.id).shown = nullptr;
  if (track.entering) return;
  leaving_.push_back(track.id);
  appearances_.push_back({track.id, reason});
}

bool GhostWorld::Show(Track& track, Fixed time) {
  const bool entering = std::exchange(track.entering, false);
  const std::optional<Entity> former = std::exchange(track.former, std::nullopt);
  if (entering) {
    appearances_.push_back({track.id, former ? Reason::kRenamedFrom : track.entry, former});
    track.simulated = IsSimulated(track);
  }
  // A later snapshot with no change in it means that the ghost stopped.
  const bool may_be_moving =
      newest_ && !newest_->paused && (track.held || track.history.newest().tick == newest_->tick);
  const internal::GhostPose pose = track.history.PoseAt(time, may_be_moving ? max_extrapolation_ : Fixed());
  // One that has left the snapshots stays as it was predicted until its timeline ends.
  if (track.simulated && track.end_tick) return true;
  const bool was_simulated = std::exchange(track.simulated, IsSimulated(track));
  const bool switches = was_simulated != track.simulated;
  const Vec3 shown = switches ? WorldView(state()).Position(track.id) : Vec3();
  if (track.simulated) {
    ShowSimulated(track.id, was_simulated);
  } else {
    if (switches) pose.current->written = false;
    mirror_.Show(track.id, pose);
  }
  if (switches) {
    if (!track.simulated) prediction_->smoother.SetStep(track.id, {});
    prediction_->smoother.Blend(track.id, shown - WorldView(state()).Position(track.id));
  }
  return track.end_tick || pose.current != &track.history.newest() ||
         (may_be_moving && !pose.current->predicted);
}

std::optional<int64_t> GhostWorld::PredictedValuesTick(Entity ghost) const {
  if (!state().IsAlive(ghost) || ghost.domain() == kLocalDomain) return std::nullopt;
  const Track* track = slots_[static_cast<size_t>(ghost.domain())][ghost.slot()].shown;
  if (track == nullptr || !track->history.newest().predicted) return std::nullopt;
  const bool confirmed = newest_ && !track->held && !track->end_tick;
  return confirmed ? newest_->tick : track->history.newest().tick;
}

size_t GhostWorld::placeholder_count() const {
  return static_cast<size_t>(std::ranges::count(active_, Track::Stage::kPlaceholder,
                                                [](const auto& track) { return track->stage; }));
}

// Turning snapshots into each ghost's samples.

Status GhostWorld::Receive(const GhostUpdate& update) {
  const GhostSnapshot& snapshot = *update.snapshot;
  TACTUS_RETURN_IF_ERROR(Check(snapshot));
  if (newest_ && snapshot.tick < newest_->tick) Reset();
  // A batch's keyframes have a tick each.
  if (newest_ && snapshot.tick == newest_->tick) EndBatches();
  ++snapshot_count_;
  changed_ = true;

  // These are gone unless they turn up in another section.
  leaving_.clear();
  for (const auto& section : snapshot.sections)
    ReceiveSection(update, section, newest_ ? newest_->FindSection(section->layout->key()) : nullptr);
  for (size_t i = 0; newest_ && i < newest_->sections.size(); ++i) {
    const GhostSection& old = *newest_->sections[i];
    if (snapshot.FindSection(old.layout->key()) == nullptr)
      leaving_.insert(leaving_.end(), old.ids->begin(), old.ids->end());
  }
  for (const Entity ghost : leaving_) {
    Slot& slot = SlotOf(ghost);
    if (slot.received && slot.received->id == ghost && slot.received->seen != snapshot_count_)
      End(slot, update);
  }
  std::erase_if(batches_, [](const auto& entry) { return !entry.second->Commit(); });
  newest_ = update.snapshot;
  LimitPlaceholders();
  Rebase(update);
  return {};
}

void GhostWorld::Reset() {
  for (std::vector<Slot>& slots : slots_) {
    for (Slot& slot : slots) {
      if (!slot.received) continue;
      // It leaves with no need of its history.
      slot.received->batch = nullptr;
      Activate(std::exchange(slot.received, nullptr));
    }
  }
  batches_.clear();
  std::ranges::fill(is_batched_, 0);
  for (const auto& track : active_) {
    if (!track->end_tick) track->exit = Reason::kReset;
    track->end_tick = -kMaxReceivedTick;
  }
  newest_ = nullptr;
  ResetPrediction();
}

Status GhostWorld::Check(const GhostSnapshot& snapshot) {
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(snapshot.tick));
  for (const auto& section : snapshot.sections) {
    const GhostSection* before = newest_ ? newest_->FindSection(section->layout->key()) : nullptr;
    if (before != nullptr && before->ids == section->ids) continue;
    TACTUS_RETURN_IF_ERROR(mirror_.CheckIds(section->layout->key().domain, *section->ids));
    TACTUS_RETURN_IF_ERROR(mirror_.Bind(*section->layout).status());
  }
  return {};
}

void GhostWorld::ReceiveSection(const GhostUpdate& update, const std::shared_ptr<const GhostSection>& section,
                                const GhostSection* before) {
  const GhostSection& rows = *section;
  const GhostBinding& binding = **mirror_.Bind(*rows.layout);
  const std::span<const Entity> old_ids = before == nullptr ? std::span<const Entity>() : *before->ids;
  const auto on_row = [&](uint32_t old_row, uint32_t row, bool is_regular) {
    if (row == kNoRow) return leaving_.push_back(old_ids[old_row]);
    ReceiveRow(update, {&rows, row}, binding, is_regular);
  };
  GhostBatch::Keyframe keyframe{snapshot_count_, update.snapshot->tick, section};
  if (const auto found = batches_.find(&binding); found != batches_.end()) {
    // Growing later would move the flags while the batch reads them.
    SlotOf(rows.ids->back());
    return found->second->Receive(std::move(keyframe), MaxStep(update.snapshot->tick - newest_->tick),
                                  is_batched_, on_row);
  }
  if (rows.size() >= options_.min_batch && GhostBatch::Suits(*rows.layout))
    batches_[&binding] = std::make_unique<GhostBatch>(binding, std::move(keyframe));
  if (before != nullptr && internal::ShareEverything(rows, *before)) return;
  PairRows(old_ids, *rows.ids, [&](uint32_t old_row, uint32_t row) {
    const bool same = old_row != kNoRow && row != kNoRow && rows.IsHeld(row) == before->IsHeld(old_row) &&
                      rows.RowEquals(row, *before, old_row);
    if (!same) on_row(old_row, row, false);
  });
}

void GhostWorld::ReceiveRow(const GhostUpdate& update, const GhostRef& ghost, const GhostBinding& binding,
                            bool is_regular) {
  Slot& slot = SlotOf(ghost.id());
  if (slot.received && slot.received->id != ghost.id()) End(slot, update);
  if (!slot.received) Begin(slot, ghost.id(), update);
  LeaveBatch(slot.received);
  Track& track = *slot.received;
  track.seen = snapshot_count_;
  if (!is_regular) track.last_irregular = snapshot_count_;
  if (newest_ && !track.held && !track.history.empty()) track.history.RestUntil(newest_->tick);
  track.held = ghost.section->IsHeld(ghost.row);
  if (!track.held || track.history.empty()) AddSample(track, update.snapshot->tick, ghost, binding);
  Activate(slot.received);
}

void GhostWorld::AddSample(Track& track, int64_t tick, const GhostRef& ghost, const GhostBinding& binding) {
  GhostSample& sample = track.history.Append(tick);
  const GhostSample* const before = track.history.before_newest();
  sample.binding = &binding;
  binding.ReadSample(ghost, sample.lanes, scratch_);
  if (before != nullptr && before->binding == &binding) {
    sample.predicted = before->predicted;
  } else if (track.chosen_predicted) {
    sample.predicted = binding.exact && *track.chosen_predicted;
  } else {
    sample.predicted = binding.exact && (!options_.should_predict || options_.should_predict(ghost));
  }
  sample.teleported = before != nullptr && IsTeleport(*before, sample);
}

bool GhostWorld::IsTeleport(const GhostSample& from, const GhostSample& to) const {
  const std::optional<Vec3> start = from.binding->PositionIn(from.lanes);
  const std::optional<Vec3> end = to.binding->PositionIn(to.lanes);
  return start && end && Distance(*start, *end) > MaxStep(to.tick - from.tick);
}

Fixed GhostWorld::MaxStep(int64_t ticks) const {
  const Fixed most = options_.teleport_distance.value_or(Fixed::Max());
  if (!options_.teleport_speed) return most;
  const int64_t tick_rate = state().content().settings().tick_rate;
  return std::min(most, Fixed::FromRaw(MulDiv(options_.teleport_speed->raw(), ticks, tick_rate)));
}

void GhostWorld::Begin(Slot& slot, Entity ghost, const GhostUpdate& update) {
  const int64_t tick = update.snapshot->tick;
  const std::optional<int64_t> spawn_tick = update.SpawnTick(ghost);
  slot.received =
      std::make_shared<Track>(Track{.id = ghost,
                                    .serial = ++track_count_,
                                    .first_tick = std::min(spawn_tick.value_or(tick), tick),
                                    .entry = spawn_tick ? Reason::kSpawned : Reason::kCameIntoView});
}

void GhostWorld::End(Slot& slot, const GhostUpdate& update) {
  const std::shared_ptr<Track> track = std::exchange(slot.received, nullptr);
  LeaveBatch(track);
  track->end_tick = update.snapshot->tick;
  track->exit = update.LeftView(track->id) ? Reason::kLeftView : Reason::kDestroyed;
  Activate(track);
}

void GhostWorld::Activate(const std::shared_ptr<Track>& track) {
  if (!std::exchange(track->active, true)) active_.push_back(track);
}

void GhostWorld::LimitPlaceholders() {
  const auto departed = [](const auto& track) {
    return track->stage == Track::Stage::kPlaceholder && track->end_tick;
  };
  if (active_.size() > kMaxDepartedPlaceholders &&
      std::cmp_greater(std::ranges::count_if(active_, departed), kMaxDepartedPlaceholders))
    std::erase_if(active_, departed);
}

GhostWorld::Slot& GhostWorld::SlotOf(Entity ghost) {
  std::vector<Slot>& slots = slots_[static_cast<size_t>(ghost.domain())];
  if (ghost.slot() >= slots.size()) {
    slots.resize(ghost.slot() + size_t{1});
    if (ghost.domain() == Domain::kGame) is_batched_.resize(slots.size());
  }
  return slots[ghost.slot()];
}

// Handing ghosts between their own histories and batches.

bool GhostWorld::JoinBatch(Track& track) {
  if (track.end_tick || track.held) return false;
  const auto found = batches_.find(track.history.newest().binding);
  if (found == batches_.end() || !found->second->Covers(track.last_irregular)) return false;
  track.batch = found->second.get();
  is_batched_[track.id.slot()] = 1;
  return true;
}

void GhostWorld::LeaveBatch(const std::shared_ptr<Track>& track) {
  const GhostBatch* const batch = std::exchange(track->batch, nullptr);
  if (batch == nullptr) return;
  is_batched_[track->id.slot()] = 0;
  track->history.Clear();
  for (const GhostBatch::Keyframe& keyframe : batch->keyframes()) {
    const GhostRef ghost{keyframe.section.get(), *keyframe.section->FindRow(track->id)};
    AddSample(*track, keyframe.tick, ghost, batch->binding());
  }
  Activate(track);
}

void GhostWorld::EndBatches() {
  for (const auto& [binding, batch] : batches_) {
    // Its members are in every keyframe, and have all been shown.
    if (batch->keyframes().size() < 2) continue;
    for (const Entity ghost : *batch->keyframes().back().section->ids) {
      if (const std::shared_ptr<Track>& track = SlotOf(ghost).received) LeaveBatch(track);
    }
  }
  batches_.clear();
}

// Showing what is predicted.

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
  LeaveBatch(SlotOf(ghost).received);
  track->history.SetPredicted(predicted);
  Activate(SlotOf(ghost).received);
  prediction_->outdated = true;
}

Vec3 GhostWorld::DisplayPosition(Entity ghost) const {
  return WorldView(state()).Position(ghost) + prediction_->smoother.OffsetOf(ghost);
}

const internal::Smoother& GhostWorld::smoother() const { return prediction_->smoother; }

PredictionStats GhostWorld::prediction_stats() const { return prediction_->predictor.stats(); }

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
    if (track != nullptr) LeaveBatch(SlotOf(ghost).received);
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
      ++prediction.predictor.stats().unconfirmed_spawns;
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
    if (!ghost.other) ++prediction.predictor.stats().local_spawns;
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
