#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "services/host/clock.h"
#include "services/host/pacer.h"
#include "services/host/tick_meter.h"
#include "services/host/tick_phases.h"

namespace tactus {

// When one world makes its next tick: at its pace, unless it waits for an input or for the store. It has no
// lock.
class TickSchedule {
 public:
  // `id` names the world in the server's log. It and the meter must outlive the schedule.
  TickSchedule(std::string_view id, TickMeter& meter) : id_(id), meter_(meter) {}

  // The first tick is due within one tick of `now`. With `phases`, the world takes a place among them.
  void Start(Instant now, int32_t tick_rate, TickPhases* phases);
  void Stop();
  bool running() const { return pacer_.has_value(); }
  bool IsDue(Instant now) const { return pacer_ && pacer_->due() <= now; }
  bool waits_for_input() const { return input_deadline_.has_value(); }

  bool is_held_back() const { return waits_for_input() || stalled_since_; }
  // Takes the tick that is due and returns true, unless the inputs are ready only after `now`.
  bool TakeTick(Instant now, Instant inputs_ready);
  // When to try TakeTick again.
  Instant NextTry() const { return pacer_ ? input_deadline_.value_or(pacer_->due()) : kNever; }
  // What clients are told about the next tick. It is never, after a long wait for the store.
  Instant Promise(Instant now) const;

  // The world has frames to make and must wait for the store. Returns when to look again.
  Instant Stall(Instant now);
  void EndStall() { stalled_since_.reset(); }

 private:
  static constexpr Duration kLongStall = std::chrono::milliseconds(100);

  const std::string_view id_;
  TickMeter& meter_;
  std::optional<TickPhases::Place> place_;
  std::optional<Pacer> pacer_;
  // Set while a tick is due and waits for an input.
  std::optional<Instant> input_deadline_;
  // The world is behind because it waited for an input, which is no lateness of the server's.
  bool held_back_ = false;
  std::optional<Instant> stalled_since_;
};

}  // namespace tactus
