#pragma once

#include <cstdint>
#include <optional>

#include "sim/math/fixed.h"
#include "sim/math/time_span.h"
#include "sim/netplay/client/session_types.h"

namespace tactus::netplay {

// How many ticks later than it could a rollback client shows the world. Each tick of delay makes every rewind
// one shorter, so the delay takes up the latency that would make rewinds deep, as far as the game allows.
class InputDelay {
 public:
  // Rewinds of up to this long are left as they are.
  static constexpr TimeSpan kShallowRewind = TimeSpan::Milliseconds(70);

  explicit InputDelay(const SimulationOptions& options)
      : least_(options.input_delay), most_(options.max_input_delay), aim_(least_), ticks_(least_) {}

  // It is whole, except while it moves from one value to another.
  Fixed ticks() const { return ticks_; }
  // Call it whenever the predicted timeline has moved. `lead` is as in ClientClock.
  void Update(Fixed predicted_tick, Fixed lead, int32_t tick_rate);

 private:
  int64_t least_;
  TimeSpan most_;
  int64_t aim_;
  Fixed ticks_;
  std::optional<Fixed> last_predicted_;
};

// As SimulationOptions::max_rollback says, in ticks.
int64_t RollbackWindow(const SimulationOptions& options, int32_t tick_rate);

}  // namespace tactus::netplay
