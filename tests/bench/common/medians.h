#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {

// Samples by name, which become the benchmark's counters.
class Medians {
 public:
  explicit Medians(benchmark::State& state) : state_(state) {}
  ~Medians() {
    for (auto& [name, samples] : samples_) {
      std::ranges::sort(samples);
      state_.counters[name] = samples[samples.size() / 2];
    }
  }

  void Add(const std::string& name, double sample) { samples_[name].push_back(sample); }
  // Adds the microseconds of CPU that `work` takes, times `scale`.
  template <class Work>
  void Time(const std::string& name, double scale, Work work) {
    const double before = ThreadNanoseconds();  // Reading this clock is a system call, so it is timed too.
    const double start = ThreadNanoseconds();
    work();
    Add(name, (ThreadNanoseconds() - start - (start - before)) / 1000 * scale);
  }

 private:
  benchmark::State& state_;
  std::map<std::string, std::vector<double>> samples_;
};

}  // namespace tactus::bench
