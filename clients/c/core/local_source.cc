#include "clients/c/core/local_source.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "clients/c/core/field_path.h"
#include "sim/base/text.h"

namespace tactus::capi {

void LocalSource::BeginNews() {
  if (!keeps_news_) {
    news_.events.clear();
    news_.appearances.clear();
  }
  keeps_news_ = false;
}

Status LocalSource::Update(TimeSpan now) {
  BeginNews();
  const TimeSpan elapsed = std::clamp(now - last_update_.value_or(now), TimeSpan(), kMaxElapsed);
  last_update_ = now;
  const TimeSpan tick_length = world().state().content().tick_length();
  return RunTo(position_ +
               speed_ * static_cast<double>(elapsed.raw()) / static_cast<double>(tick_length.raw()));
}

Status LocalSource::Step(uint32_t ticks) {
  BeginNews();
  return RunTo(static_cast<double>(world().state().tick() + ticks));
}

Status LocalSource::RunTo(double tick) {
  if (!failure_.ok()) return failure_;
  const auto last = static_cast<int64_t>(std::ceil(tick));
  const int64_t first = world().state().tick();
  // Only the last two states can show.
  bool is_saved = true;
  while (failure_.ok() && world().state().tick() < last && CanAdvance()) {
    failure_ = RunTick();
    is_saved = world().state().tick() >= last - 1;
    if (is_saved && failure_.ok()) SaveState();
  }
  if (failure_.ok() && world().state().tick() == first && (is_paused() || !CanAdvance())) {
    const Result<bool> changed = RunWhileStill();
    failure_ = changed.status();
    is_saved = changed.ok() && !*changed;
  }
  if (!is_saved && failure_.ok()) SaveState();
  position_ = std::min(tick, static_cast<double>(state_->tick()));
  Present(/*is_new_history=*/false);
  return failure_;
}

Status LocalSource::Seek(int64_t tick) {
  BeginNews();
  if (Status status = MoveTo(tick); !status.ok()) {
    // A seek that fails part of the way leaves the world at another tick than the one that shows.
    if (world().state().frame() != state_->frame()) failure_ = status;
    return status;
  }
  failure_ = {};
  ShowFirstState();
  keeps_news_ = false;
  return {};
}

void LocalSource::ShowFirstState() {
  state_ = before_ = nullptr;
  SaveState();
  position_ = static_cast<double>(state_->tick());
  Present(/*is_new_history=*/true);
  keeps_news_ = true;
}

void LocalSource::SaveState() {
  if (state_ != nullptr && state_->tick() != world().state().tick())
    before_ = state_->tick() + 1 == world().state().tick() ? state_ : nullptr;
  auto spare = std::ranges::find_if(pool_, [](const auto& state) { return state.use_count() == 1; });
  if (spare == pool_.end()) spare = pool_.insert(spare, std::make_shared<WorldState>());
  world().Save(**spare);
  state_ = *spare;
}

void LocalSource::Present(bool is_new_history) {
  const Fixed clock = Fixed::FromRaw(std::llround(position_ * Fixed::kRawOne));
  presenter_.Show({.state = state_,
                   .before = before_,
                   .fraction = clock - (state_->tick() - 1),
                   .clock = clock,
                   .is_new_history = is_new_history},
                  news_.appearances);
}

void LocalSource::NoteEvents(const World& world) {
  const FrameReport& report = world.report();
  missed_events_ += static_cast<int64_t>(report.dropped_events);
  for (size_t i = 0; i < report.event_count(); ++i) {
    if (news_.events.size() == kMaxEvents) {
      ++missed_events_;
      continue;
    }
    const PlayerEvent event = report.event(i);
    netplay::ClientEvent& noted = news_.events.emplace_back();
    noted.type = world.state().content().game().NameOf(*event.type);
    noted.tick = world.state().tick();
    noted.lanes.assign(event.lanes.begin(), event.lanes.end());
    noted.player = event.recipient;
    noted.record = event.type;
    noted.id = ++last_event_;
  }
}

Status LocalSource::SetSpeed(double speed) {
  if (!(speed >= 0 && speed <= kMaxSpeed))
    return InvalidArgument(Concat("the speed must be from 0 to ", static_cast<int>(kMaxSpeed)));
  speed_ = speed;
  return {};
}

tactus_status LocalSource::status() const {
  return {.player = own_player().value_or(-1),
          .state = failure_.ok() ? TACTUS_STATE_CONNECTED : TACTUS_STATE_ENDED,
          .tick_rate = state_->content().settings().tick_rate,
          .code = static_cast<tactus_code>(failure_.code()),
          .message = failure_.message().c_str(),
          .resume_token = ""};
}

void LocalSource::Amend(tactus_world& world) const {
  world.first_tick = ticks().first;
  world.last_tick = ticks().last;
  world.paused = is_paused() ? 1 : 0;
}

tactus_stats LocalSource::stats() const {
  return {.server_tick = state_->tick(),
          .input_tick = state_->tick() + 1,
          .missed_events = missed_events_,
          .confirmed_tick = state_->tick()};
}

}  // namespace tactus::capi
