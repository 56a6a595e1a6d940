#include "services/host/tick_schedule.h"

#include <algorithm>

#include "absl/log/log.h"

namespace tactus {

void TickSchedule::Start(Instant now, int32_t tick_rate, TickPhases* phases) {
  if (phases != nullptr && Pacer::kGridRate % tick_rate == 0) place_.emplace(*phases, now, tick_rate);
  pacer_.emplace(place_ ? place_->start() : now, tick_rate);
}

void TickSchedule::Stop() {
  place_.reset();
  pacer_.reset();
  input_deadline_.reset();
}

bool TickSchedule::TakeTick(Instant now, Instant inputs_ready) {
  EndStall();
  if (inputs_ready > now) {
    input_deadline_ = inputs_ready;
    held_back_ = true;
    return false;
  }
  input_deadline_.reset();
  if (!held_back_) meter_.NoteLateness(now - pacer_->due());
  const int64_t skipped = pacer_->Take(now);
  if (skipped > 0 && !held_back_) {
    meter_.NoteSkipped(skipped);
    LOG_EVERY_N_SEC(WARNING, 10) << "world " << id_ << ": it has fallen behind, and gave up " << skipped
                                 << " ticks of real time";
  }
  held_back_ = held_back_ && IsDue(now);
  return true;
}

Instant TickSchedule::Promise(Instant now) const {
  const bool stalled = stalled_since_ && now - *stalled_since_ >= kLongStall;
  return pacer_ && !stalled ? pacer_->due() : kNever;
}

Instant TickSchedule::Stall(Instant now) {
  if (!stalled_since_) stalled_since_ = now;
  return now + std::clamp((now - *stalled_since_) / 4, kLongStall / 50, kLongStall / 2);
}

}  // namespace tactus
