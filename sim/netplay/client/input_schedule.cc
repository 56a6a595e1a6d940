#include "sim/netplay/client/input_schedule.h"

#include <algorithm>
#include <utility>

namespace tactus::netplay {

bool InputSchedule::HasChanged() const {
  if (!wanted_ || changes_.empty()) return wanted_.has_value();
  const Input& last = changes_.back().input;
  return wanted_->lanes != last.lanes || wanted_->opaque != last.opaque || wanted_->view_lag != last.view_lag;
}

void InputSchedule::Extend(int64_t tick, Fixed view_lag) {
  if (tick <= through_) return;
  through_ = tick;
  if (wanted_) wanted_->view_lag = view_lag;
  if (!HasChanged()) return;
  wanted_->tick = tick;
  changes_.push_back({*wanted_});
}

void InputSchedule::Override(int64_t next_tick) {
  if (!HasChanged()) return;
  while (!changes_.empty() && changes_.back().input.tick >= next_tick) changes_.pop_back();
  wanted_->tick = next_tick;
  changes_.push_back({*wanted_, true});
  through_ = std::max(through_, next_tick);
}

const Input* InputSchedule::At(int64_t tick) const {
  const auto after =
      std::ranges::upper_bound(changes_, tick, std::less(), [](const Change& c) { return c.input.tick; });
  return after == changes_.begin() ? nullptr : &(after - 1)->input;
}

void InputSchedule::Forget(int64_t confirmed_tick) {
  while (changes_.size() > 1 && changes_[1].input.tick <= confirmed_tick) changes_.pop_front();
}

void InputSchedule::Restart() {
  changes_.clear();
  through_ = sent_through_ = 0;
}

void InputSchedule::Resend() {
  for (Change& change : changes_) change.sent = false;
  sent_through_ = 0;
}

void InputSchedule::SkipPast(int64_t server_tick) {
  if (through_ <= server_tick) changes_.clear();
  for (size_t i = 1; i < changes_.size() && changes_[i].input.tick - 1 <= server_tick; ++i)
    changes_[i - 1].sent = true;
}

void InputSchedule::TakeOutgoing(int64_t epoch, std::vector<ClientMessage>& messages) {
  for (Change& change : changes_) {
    if (std::exchange(change.sent, true)) continue;
    Input input = change.input;
    input.epoch = epoch;
    sent_through_ = std::max(sent_through_, input.tick);
    if (change.at_once) input.tick = 0;
    messages.push_back({.body = std::move(input)});
  }
  if (std::exchange(sent_through_, through_) < through_)
    messages.push_back({.body = Input{.tick = through_, .epoch = epoch, .unchanged = true}});
}

}  // namespace tactus::netplay
