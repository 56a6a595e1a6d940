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

  // The first tick is due one tick after `now`.
  Pacer(Instant now, int32_t tick_rate) : origin_(now), tick_rate_(tick_rate) {}

  Instant due() const { return origin_ + Duration(std::chrono::seconds(next_)) / tick_rate_; }

  // Moves past the tick that is due. Returns how many later ones, also due, it gave up.
  int64_t Take(Instant now) {
    const Duration lateness = now - due();
    if (lateness > kMaxLateness) {
      *this = Pacer(now, tick_rate_);
      return lateness * tick_rate_ / std::chrono::seconds(1);
    }
    if (++next_ > tick_rate_) *this = Pacer(origin_ + std::chrono::seconds(1), tick_rate_);
    return 0;
  }

 private:
  Instant origin_;
  int32_t tick_rate_;
  int32_t next_ = 1;
};

}  // namespace tactus
