// The part of GhostWorld that shows ghosts as the timelines reach them.
#include "sim/ghosts/client/ghost_world.h"

#include <algorithm>
#include <utility>

#include "sim/math/wide.h"

namespace tactus {

Result<std::unique_ptr<GhostWorld>> GhostWorld::Create(std::shared_ptr<const Content> content,
                                                       GhostWorldOptions options) {
  if (options.max_extrapolation.raw() < 0 || options.max_extrapolation.raw() > 10 * TimeSpan::kUnitsPerSecond)
    return InvalidArgument("max_extrapolation must be from 0 to 10 s");
  Result<World> world = World::Create({std::move(content)}, {.role = WorldOptions::Role::kMirror});
  if (!world.ok()) return world.status();
  return std::unique_ptr<GhostWorld>(new GhostWorld(*std::move(world), std::move(options)));
}

GhostWorld::GhostWorld(World world, GhostWorldOptions options)
    : options_(std::move(options)),
      mirror_(std::move(world)),
      max_extrapolation_(Fixed::FromRaw(
          MulDiv(options_.max_extrapolation.raw(), Fixed::kRawOne, state().content().tick_length().raw()))) {}

Status GhostWorld::Advance(const Timelines& timelines) {
  const Fixed time = std::clamp(timelines.interpolation_tick, Fixed(), Fixed(kMaxTick));
  const int64_t tick = time.FloorToInt();
  const int64_t ticks_passed = std::clamp<int64_t>(tick - state().tick(), 0, kMaxTicksPerAdvance);
  mirror_.BeginFrame(tick, newest_ ? newest_->frame : state().frame(), newest_ && newest_->paused);

  appearances_.clear();
  leaving_.clear();
  for (const auto& track : active_) UpdateStage(*track, {time, timelines.predicted_tick});
  mirror_.Remove(leaving_);
  for (const auto& track : active_) {
    track->active = track->stage == Track::Stage::kShown ? Show(*track, time)
                                                         : track->stage == Track::Stage::kPlaceholder;
  }
  std::erase_if(active_, [](const auto& track) { return !track->active; });
  return mirror_.EndFrame(ticks_passed, std::exchange(changed_, false) && state().paused());
}

void GhostWorld::UpdateStage(Track& track, const Timelines& timelines) {
  if (track.stage == Track::Stage::kFinished || (track.stage == Track::Stage::kShown && !track.end_tick))
    return;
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

void GhostWorld::Finish(Track& track) {
  if (std::exchange(track.stage, Track::Stage::kFinished) != Track::Stage::kShown) return;
  SlotOf(track.id).shown = nullptr;
  if (track.entering) return;
  leaving_.push_back(track.id);
  appearances_.push_back({track.id, track.exit});
}

bool GhostWorld::Show(Track& track, Fixed time) {
  if (std::exchange(track.entering, false)) appearances_.push_back({track.id, track.entry});
  // A later snapshot with no change in it means that the ghost stopped.
  const bool may_be_moving =
      newest_ && !newest_->paused && (track.held || track.history.newest().tick == newest_->tick);
  const internal::GhostPose pose = track.history.PoseAt(time, may_be_moving ? max_extrapolation_ : Fixed());
  mirror_.Show(track.id, pose);
  return track.end_tick || pose.current != &track.history.newest() ||
         (may_be_moving && !pose.current->predicted);
}

std::optional<int64_t> GhostWorld::PredictedValuesTick(Entity ghost) const {
  if (!state().IsAlive(ghost)) return std::nullopt;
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
