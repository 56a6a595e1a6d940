#include "sim/netplay/client/input_delay.h"

#include <algorithm>

namespace tactus::netplay {
namespace {

constexpr TimeSpan kDefaultWindow = TimeSpan::Milliseconds(500);
constexpr int64_t kLeastDefaultWindow = 16;
// The aim moves only when the latency is this many ticks from it, so that jitter does not move it to and fro.
constexpr Fixed kHysteresis = Fixed::Ratio(3, 4);

Fixed InTicks(TimeSpan time, int32_t tick_rate) { return (time * tick_rate).ToSeconds(); }

}  // namespace

void InputDelay::Update(Fixed predicted_tick, Fixed lead, int32_t tick_rate) {
  const int64_t most = std::max(least_, InTicks(most_, tick_rate).FloorToInt());
  const Fixed wanted = lead - InTicks(kShallowRewind, tick_rate);
  if (Abs(wanted - aim_) > kHysteresis) aim_ = (wanted + Fixed::Ratio(1, 2)).FloorToInt();
  aim_ = std::clamp(aim_, least_, most);
  // What is shown changes speed by at most a tenth.
  const Fixed step = std::max(predicted_tick - last_predicted_.value_or(predicted_tick), Fixed()) / 10;
  last_predicted_ = predicted_tick;
  ticks_ += std::clamp(Fixed(aim_) - ticks_, -step, step);
}

int64_t RollbackWindow(const SimulationOptions& options, int32_t tick_rate) {
  if (options.max_rollback != 0) return options.max_rollback;
  return std::clamp<int64_t>(InTicks(kDefaultWindow, tick_rate).FloorToInt(), kLeastDefaultWindow,
                             SimulationOptions::kMaxTicks);
}

}  // namespace tactus::netplay
