// Compares pieces of work on a machine that may be busy with other things.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "tests/bench/common/thread_time.h"

namespace tactus {

struct Runner {
  std::string name;
  std::function<void()> timed;
  // Runs before each `timed`, off the clock.
  std::function<void()> prepare = [] {};
};

// The runners take turns, in each of the benchmark's iterations. Reports each one's best CPU time, in
// nanoseconds for one of its `units`, and the first runner's ratio to each other.
inline void Race(benchmark::State& state, int64_t units, const std::vector<Runner>& runners) {
  std::vector<double> best(runners.size(), std::numeric_limits<double>::max());
  while (state.KeepRunning()) {
    for (size_t i = 0; i < runners.size(); ++i) {
      runners[i].prepare();
      const double start = ThreadNanoseconds();
      runners[i].timed();
      benchmark::ClobberMemory();
      best[i] = std::min(best[i], ThreadNanoseconds() - start);
    }
  }
  for (size_t i = 0; i < runners.size(); ++i) {
    state.counters[runners[i].name + "_ns"] = best[i] / static_cast<double>(units);
    if (i > 0) state.counters["x_" + runners[i].name] = best[0] / best[i];
  }
}

}  // namespace tactus
