#pragma once

#include <chrono>
#include <future>

namespace tactus::cli {

struct StopSignal {
  // At the first SIGINT or SIGTERM.
  std::future<void> asked;
  // `drain` after that, or at a further SIGINT.
  std::future<void> drained;
};

// If the process is still there `limit` after it has drained, it says so and exits with 1, whatever its other
// threads are stuck on.
//
// Call it before any thread starts, so that all of them block the signals. Later ones are ignored: a second,
// as `timeout` sends, must not cut short the storing of worlds.
StopSignal AwaitStopSignal(std::chrono::seconds drain, std::chrono::seconds limit);

}  // namespace tactus::cli
