#include "sim/ghosts/client/ghost_world.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/ghost_tracker.h"
#include "sim/ghosts/client/predicted_ghosts.h"
#include "sim/math/vector.h"

namespace tactus {
namespace {

using Reason = GhostAppearance::Reason;

}  // namespace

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
      tracker_(std::make_unique<internal::GhostTracker>(mirror_, options_)),
      predicted_(std::make_unique<internal::PredictedGhosts>(mirror_, *tracker_, options_)) {}

GhostWorld::~GhostWorld() = default;

Status GhostWorld::Receive(const GhostUpdate& update) {
  TACTUS_RETURN_IF_ERROR(tracker_->Check(*update.snapshot));
  if (tracker_->newest() && update.snapshot->tick < tracker_->newest()->tick) Reset();
  changed_ = true;
  tracker_->Receive(update);
  predicted_->Rebase(update);
  return {};
}

void GhostWorld::Reset() {
  tracker_->Reset();
  predicted_->Reset();
}

Status GhostWorld::Advance(const Timelines& timelines) {
  const Fixed time = std::clamp(timelines.interpolation_tick, Fixed(), Fixed(kMaxReceivedTick));
  const int64_t tick = time.FloorToInt();
  const int64_t ticks_passed = std::clamp<int64_t>(tick - state().tick(), 0, kMaxTicksPerAdvance);
  const GhostSnapshot* const newest = tracker_->newest().get();
  mirror_.BeginFrame(tick, newest ? newest->frame : state().frame(), newest && newest->paused);

  appearances_.clear();
  leaving_.clear();
  const bool repaint = predicted_->Predict({time, timelines.predicted_tick, timelines.predicted_fraction});
  for (const auto& track : tracker_->active()) UpdateStage(*track, {time, timelines.predicted_tick});
  if (repaint) predicted_->SettleLocalGhosts(leaving_, appearances_);
  mirror_.Remove(leaving_);
  for (const Entity ghost : leaving_) predicted_->smoother().Forget(ghost);
  if (repaint) predicted_->ShowLocalGhosts(appearances_);
  tracker_->ShowBatches(time, newest && !newest->paused ? max_extrapolation_ : Fixed());
  for (const auto& track : tracker_->active()) {
    track->active = track->stage == Track::Stage::kShown ? Show(*track, time) && !tracker_->JoinBatch(*track)
                                                         : track->stage == Track::Stage::kPlaceholder;
  }
  tracker_->DropInactive();
  // The timelines stand still, so nothing would fade.
  if (state().paused()) predicted_->smoother().Clear();
  return mirror_.EndFrame(ticks_passed, std::exchange(changed_, false) && state().paused());
}

void GhostWorld::UpdateStage(Track& track, const Timelines& timelines) {
  if (track.stage == Track::Stage::kFinished) return;
  if (!track.end_tick) track.despawned = predicted_->HasDespawned(track);
  if (track.despawned) {
    if (track.end_tick) return Finish(track);
    if (track.stage == Track::Stage::kShown) track.entry = Reason::kCameIntoView;
    return Withdraw(track, /*finished=*/false, Reason::kDestroyed);
  }
  if (track.stage == Track::Stage::kShown && !track.end_tick) return;
  const int64_t now =
      track.history.newest().predicted ? timelines.predicted_tick : timelines.interpolation_tick.FloorToInt();
  if (track.end_tick && now >= *track.end_tick) return Finish(track);
  if (track.stage == Track::Stage::kShown || now < track.first_tick) return;
  // A world has one entity in a slot, and the two timelines can want two. The later one has it.
  Track*& shown = tracker_->ShownAt(track.id);
  if (shown != nullptr && shown->serial > track.serial) return Finish(track);
  if (shown != nullptr) Finish(*shown);
  shown = &track;
  track.stage = Track::Stage::kShown;
  track.entering = true;
}

void GhostWorld::Finish(Track& track) { Withdraw(track, /*finished=*/true, track.exit); }

void GhostWorld::Withdraw(Track& track, bool finished, Reason reason) {
  const Track::Stage next = finished ? Track::Stage::kFinished : Track::Stage::kPlaceholder;
  if (std::exchange(track.stage, next) != Track::Stage::kShown) return;
  tracker_->ShownAt(track.id) = nullptr;
  if (track.entering) return;
  leaving_.push_back(track.id);
  appearances_.push_back({track.id, reason});
}

bool GhostWorld::Show(Track& track, Fixed time) {
  const bool entering = std::exchange(track.entering, false);
  const std::optional<Entity> former = std::exchange(track.former, std::nullopt);
  if (entering) {
    appearances_.push_back({track.id, former ? Reason::kRenamedFrom : track.entry, former});
    track.simulated = predicted_->Simulates(track);
  }
  const GhostSnapshot* const newest = tracker_->newest().get();
  // A later snapshot with no change in it means that the ghost stopped.
  const bool may_be_moving =
      newest && !newest->paused && (track.held || track.history.newest().tick == newest->tick);
  const internal::GhostPose pose = track.history.PoseAt(time, may_be_moving ? max_extrapolation_ : Fixed());
  // One that has left the snapshots stays as it was predicted until its timeline ends.
  if (track.simulated && track.end_tick) return true;
  const bool was_simulated = std::exchange(track.simulated, predicted_->Simulates(track));
  const bool switches = was_simulated != track.simulated;
  const Vec3 shown = switches ? WorldView(state()).Position(track.id) : Vec3();
  if (track.simulated) {
    predicted_->Show(track.id, was_simulated);
  } else {
    if (switches) pose.current->written = false;
    mirror_.Show(track.id, pose);
  }
  if (switches) {
    if (!track.simulated) predicted_->smoother().SetStep(track.id, {});
    predicted_->smoother().Blend(track.id, shown - WorldView(state()).Position(track.id));
  }
  return track.end_tick || pose.current != &track.history.newest() ||
         (may_be_moving && !pose.current->predicted);
}

std::optional<int64_t> GhostWorld::PredictedValuesTick(Entity ghost) const {
  if (!state().IsAlive(ghost) || ghost.domain() == kLocalDomain) return std::nullopt;
  const Track* track = tracker_->ShownAt(ghost);
  if (track == nullptr || !track->history.newest().predicted) return std::nullopt;
  const GhostSnapshot* const newest = tracker_->newest().get();
  const bool confirmed = newest && !track->held && !track->end_tick;
  return confirmed ? newest->tick : track->history.newest().tick;
}

size_t GhostWorld::placeholder_count() const {
  return static_cast<size_t>(std::ranges::count(tracker_->active(), Track::Stage::kPlaceholder,
                                                [](const auto& track) { return track->stage; }));
}

size_t GhostWorld::active_count() const { return tracker_->active().size(); }

void GhostWorld::RecordInput(int64_t tick, PlayerInput input) {
  if (!options_.player) return;
  input.player = *options_.player;
  input.late_by = 0;
  if (predicted_->predictor().Record(tick, std::move(input))) predicted_->MarkOutdated();
}

void GhostWorld::RecordCommand(int64_t tick, GameCommand command) {
  const GhostSnapshot* const newest = tracker_->newest().get();
  if (!options_.player || (newest && tick <= newest->tick)) return;
  command.player = *options_.player;
  if (predicted_->predictor().Record(tick, std::move(command))) predicted_->MarkOutdated();
}

void GhostWorld::SetPredicted(Entity ghost, bool predicted) {
  Track* const track = ghost.domain() == Domain::kGame ? tracker_->FindReceived(ghost) : nullptr;
  if (track == nullptr || std::exchange(track->chosen_predicted, predicted) == predicted) return;
  tracker_->LeaveBatch(ghost);
  track->history.SetPredicted(predicted);
  tracker_->Activate(ghost);
  predicted_->MarkOutdated();
}

Vec3 GhostWorld::DisplayPosition(Entity ghost) const {
  return WorldView(state()).Position(ghost) + predicted_->smoother().OffsetOf(ghost);
}

const internal::Smoother& GhostWorld::smoother() const { return predicted_->smoother(); }

PredictionStats GhostWorld::prediction_stats() const { return predicted_->predictor().stats(); }

const Status& GhostWorld::prediction_failure() const { return predicted_->predictor().last_failure(); }

std::span<const PredictedEvent> GhostWorld::predicted_events() const {
  return predicted_->predictor().events();
}

}  // namespace tactus
