#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "sim/netplay/host/host_time.h"

namespace tactus::netplay {

// A token bucket, kept as the time at which it will be full again.
class RateLimit {
 public:
  // Takes one token, unless that would be more than `burst` above an average of `per_second`.
  bool Take(int64_t per_second, int64_t burst, HostTime now) {
    const HostTime cost = HostTime(std::chrono::seconds(1)) / per_second;
    const HostTime full_at = std::max(full_at_, now) + cost;
    if (full_at - now > cost * burst) return false;
    full_at_ = full_at;
    return true;
  }

 private:
  HostTime full_at_{};
};

}  // namespace tactus::netplay
