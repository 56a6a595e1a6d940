// The part of GhostWorld that shows ghosts as the timelines reach them.
#include "sim/ghosts/client/ghost_world.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/prediction.h"

namespace tactus {

Result<std::unique_ptr<GhostWorld>> GhostWorld::Create(std::shared_ptr<const Content> content,
                                                       GhostWorldOptions options) {
  for (const auto& [name, time] : {std::pair("max_extrapolation", options.max_extrapolation),
                                   {"max_prediction", options.max_prediction},
                                   {"smoothing_time", options.smoothing_time},
                                   {"mode_blend_time", options.mode_blend_time}}) {
    if (time < TimeSpan() || time > TimeSpan::Seconds(10))
      return InvalidArgument(Concat(name, " must be from 0 to 10 s"));
  }
  if (options.snap_distance < 0) return InvalidArgument("snap_distance must not be negative");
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
  for (const auto& track : active_) {
    track->active = track->stage == Track::Stage::kShown ? Show(*track, time)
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
    if (track.stage == Track::Stage::kShown) track.entry = GhostAppearance::Reason::kCameIntoView;
    return Withdraw(track, Track::Stage::kPlaceholder, GhostAppearance::Reason::kDestroyed);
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

void GhostWorld::Withdraw(Track& track, Track::Stage next, GhostAppearance::Reason reason) {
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
    appearances_.push_back({track.id, former ? GhostAppearance::Reason::kRenamedFrom : track.entry, former});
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

}  // namespace tactus
