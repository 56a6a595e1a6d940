#pragma once

#include <chrono>
#include <cstdint>

#include "services/host/clock.h"

namespace tactus {

// When a running world's ticks are due. Each is counted from one origin, so lateness and rounding
// never add up.
class Pacer {
 public:
  // A world that is later than this stops trying to catch up.
  static constexpr Duration kMaxLateness = std::chrono::milliseconds(250);

  // Ticks fall on a grid with this many points a second, if their rate divides it. Waking a thread costs
  // about as much as a small world's step, and worlds that are due together share one wake-up. A coarser grid
  // would make the last of them late on a full core.
  static constexpr int32_t kGridRate = 480;

  // The first tick is due one tick after `now`, or at the point of the grid before that.
  Pacer(Instant now, int32_t tick_rate)
      : origin_(kGridRate % tick_rate == 0 ? OnGrid(now) : now), tick_rate_(tick_rate) {}

  Instant due() const { return origin_ + Duration(std::chrono::seconds(next_)) / tick_rate_; }

  // Moves past the tick that is due. Returns how many later ones, also due, it gave up.
  int64_t Take(Instant now) {
    const Duration lateness = now - due();
    if (lateness > kMaxLateness) {
      *this = Pacer(now, tick_rate_);
      return lateness * tick_rate_ / std::chrono::seconds(1);
    }
    if (++next_ > tick_rate_) {
      origin_ += std::chrono::seconds(1);
      next_ = 1;
    }
    return 0;
  }

 private:
  // The last point that is not after `time`.
  static Instant OnGrid(Instant time) {
    constexpr Duration kSecond = std::chrono::seconds(1);
    const Instant second = std::chrono::floor<std::chrono::seconds>(time);
    return second + kSecond * ((time - second) * kGridRate / kSecond) / kGridRate;
  }

  Instant origin_;
  int32_t tick_rate_;
  int32_t next_ = 1;
};

}  // namespace tactus
