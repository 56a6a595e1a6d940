#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "sim/netplay/messages.h"

namespace tactus::netplay {

enum class InputFate : uint8_t { kOnTime, kLate, kDropped };

// One player's inputs that wait for their ticks. It holds at most one for each tick of the lead.
class InputQueue {
 public:
  // The world is now at this tick of a new history. The player's newest input goes on standing.
  void Restart(int64_t tick) {
    if (!waiting_.empty()) standing_ = std::move(waiting_.back().lanes);
    waiting_.clear();
    if (standing_) waiting_.push_back({.lanes = *standing_});
    reached_ = tick;
    applied_tick_ = 0;
  }

  InputFate Add(Input input, int32_t max_lead) {
    if (input.tick - reached_ > max_lead) return InputFate::kDropped;
    const bool passed = input.tick <= reached_;
    while (!waiting_.empty() && (passed || waiting_.back().tick >= input.tick)) waiting_.pop_back();
    waiting_.push_back(std::move(input));
    return passed && waiting_.back().tick != 0 ? InputFate::kLate : InputFate::kOnTime;
  }

  // For the step that reaches `tick`: the newest input that is due, if there is one.
  std::optional<std::vector<Lane>> Take(int64_t tick) {
    reached_ = tick;
    if (waiting_.empty() || waiting_.front().tick > tick) return std::nullopt;
    for (; !waiting_.empty() && waiting_.front().tick <= tick; waiting_.pop_front()) {
      applied_tick_ = waiting_.front().tick;
      standing_ = std::move(waiting_.front().lanes);
    }
    return standing_;
  }

  // The Input::tick of the last one taken, or 0.
  int64_t applied_tick() const { return applied_tick_; }

 private:
  // In order of tick.
  std::deque<Input> waiting_;
  std::optional<std::vector<Lane>> standing_;
  int64_t reached_ = 0;
  int64_t applied_tick_ = 0;
};

}  // namespace tactus::netplay
