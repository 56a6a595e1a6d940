#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "sim/netplay/messages.h"

namespace tactus::netplay {

enum class InputFate : uint8_t { kOnTime, kLate, kDropped };

// One player's inputs that wait for their ticks. It holds at most one for each tick of the lead.
class InputQueue {
 public:
  // The world is now at this tick of a new history. The player's newest input is due at once.
  void Restart(int64_t tick) {
    if (!waiting_.empty()) {
      waiting_.erase(waiting_.begin(), waiting_.end() - 1);
      waiting_.front().tick = 0;
    }
    reached_ = tick;
    applied_tick_ = ready_through_ = 0;
  }

  // Whether the tick that it was meant for has run.
  bool IsLate(const Input& input) const { return input.tick != 0 && input.tick <= reached_; }

  InputFate Add(Input input, int32_t max_lead) {
    if (input.tick - reached_ > max_lead) return InputFate::kDropped;
    ready_through_ = std::max(ready_through_, input.tick == 0 ? reached_ + 1 : input.tick);
    if (input.unchanged) return InputFate::kOnTime;
    const bool passed = input.tick <= reached_;
    while (!waiting_.empty() && (passed || waiting_.back().tick >= input.tick)) waiting_.pop_back();
    waiting_.push_back(std::move(input));
    return IsLate(waiting_.back()) ? InputFate::kLate : InputFate::kOnTime;
  }

  // For the step that reaches `tick`: the newest input that is due, if there is one.
  std::optional<Input> Take(int64_t tick) {
    reached_ = tick;
    std::optional<Input> due;
    for (; !waiting_.empty() && waiting_.front().tick <= tick; waiting_.pop_front())
      due = std::move(waiting_.front());
    if (due) applied_tick_ = due->tick;
    return due;
  }

  // The tick of the last Take.
  int64_t reached() const { return reached_; }
  // The Input::tick of the last one taken, or 0.
  int64_t applied_tick() const { return applied_tick_; }
  // The player has said what its input is for every tick up to this.
  int64_t ready_through() const { return ready_through_; }

 private:
  // In order of tick.
  std::deque<Input> waiting_;
  int64_t reached_ = 0;
  int64_t applied_tick_ = 0;
  int64_t ready_through_ = 0;
};

}  // namespace tactus::netplay
