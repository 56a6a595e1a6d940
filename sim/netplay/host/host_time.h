#pragma once

#include <chrono>

#include "sim/math/time_span.h"
#include "sim/math/wide.h"

namespace tactus::netplay {

// A moment on the caller's clock, which never goes back, or a span of it. No world's state depends on one.
using HostTime = std::chrono::nanoseconds;

inline constexpr HostTime kNoTime = HostTime::max();

inline HostTime ToHostTime(TimeSpan span) {
  return HostTime(MulDiv(span.raw(), std::nano::den, TimeSpan::kUnitsPerSecond));
}

struct Timeouts {
  // From the start of a stream to its Hello.
  std::chrono::milliseconds hello = std::chrono::seconds(10);
  // How long a client can leave its window full, or a message unread. One that is dropped then has as long
  // again to read why.
  std::chrono::milliseconds stall = std::chrono::seconds(30);
  // How long a client that has promised heartbeats can send nothing.
  std::chrono::milliseconds silence = std::chrono::seconds(15);
};

}  // namespace tactus::netplay
