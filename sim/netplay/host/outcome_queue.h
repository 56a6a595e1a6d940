#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <utility>

#include "sim/netplay/messages.h"

namespace tactus::netplay {

// The outcomes that one stream is owed, in order. Each is held until its frame is durable, and is then ready
// to be written. The world's limit on frames that are not durable bounds how many are held.
class OutcomeQueue {
 public:
  void Hold(CommandOutcome outcome) { outcomes_.push_back(std::move(outcome)); }
  // Names all the outcomes so far, for Release.
  uint64_t mark() const { return taken_ + outcomes_.size(); }
  void Release(uint64_t up_to) { released_ = std::clamp(up_to, released_, mark()); }
  // Forgets those that are held. The client will send their commands again.
  void DropHeld() { outcomes_.resize(ready()); }

  bool has_held() const { return released_ < mark(); }
  size_t ready() const { return static_cast<size_t>(released_ - taken_); }
  // One must be ready.
  CommandOutcome Take() {
    CommandOutcome outcome = std::move(outcomes_.front());
    outcomes_.pop_front();
    ++taken_;
    return outcome;
  }

 private:
  std::deque<CommandOutcome> outcomes_;
  // Both count from the start of the stream.
  uint64_t taken_ = 0;
  uint64_t released_ = 0;
};

}  // namespace tactus::netplay
