// Whole ticks of examples/scenes/flock.yaml, beside the float baseline at the same density.
#include <algorithm>
#include <chrono>
#include <limits>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/flock/float_flock.h"

namespace tactus::bench {
namespace {

constexpr int kTimedTicks = 20;

// The mean of kTimedTicks steps after `skipped` others, in ms.
template <class Step>
double MeanStepMs(int skipped, Step step) {
  for (int i = 0; i < skipped; ++i) step();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kTimedTicks; ++i) step();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
         kTimedTicks;
}

// Each iteration runs both flocks from the start, and the counters keep the best of each.
void Flock(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const auto skipped = static_cast<int>(state.range(1));
  ThreadPoolExecutor executor(static_cast<size_t>(state.range(3)));
  const Scene scene = FlockScene({.count = count});
  double best = std::numeric_limits<double>::infinity();
  double best_float = best;
  for (auto _ : state) {
    World world = *World::Create(scene, {.executor = &executor, .simd = state.range(2) != 0});
    const double ms = MeanStepMs(skipped, [&] { CHECK(world.Step().ok()); });
    const auto baseline = FloatFlock::Create(count);
    best_float = std::min(best_float, MeanStepMs(skipped, [&] { baseline->Step(); }));
    best = std::min(best, ms);
    state.SetIterationTime(ms / 1000);
    state.counters["float_neighbors"] = baseline->MeanNeighbors();
  }
  state.counters["best_ms"] = best;
  state.counters["float_ms"] = best_float;
  state.counters["ratio"] = best / best_float;
}

BENCHMARK(Flock)
    ->ArgNames({"agents", "after", "simd", "threads"})
    ->Args({10'000, 5, 1, 1})
    ->Args({10'000, 5, 0, 1})
    ->Args({10'000, 600, 1, 1})
    ->Args({100'000, 5, 1, 1})
    ->Args({100'000, 5, 1, 2})
    ->Iterations(7)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
