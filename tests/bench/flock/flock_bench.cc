// Whole ticks of examples/scenes/flock.yaml, beside the float baseline at the same density.
#include <algorithm>
#include <chrono>
#include <memory>
#include <string>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "services/content/scene_loader.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/race.h"
#include "tests/bench/flock/float_flock.h"

namespace tactus::bench {
namespace {

constexpr int kWarmUpTicks = 5;
constexpr int kTimedTicks = 20;

using Clock = double (*)();

double WallNanoseconds() {
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

// The mean of kTimedTicks steps after `skipped` others, in ms.
template <class Step>
double MeanStepMs(int skipped, Step step, Clock clock = ThreadNanoseconds) {
  for (int i = 0; i < skipped; ++i) step();
  const double start = clock();
  for (int i = 0; i < kTimedTicks; ++i) step();
  return (clock() - start) / 1e6 / kTimedTicks;
}

double MeanTickMs(const Scene& scene, const WorldOptions& options, int skipped = kWarmUpTicks) {
  World world = *World::Create(scene, options);
  return MeanStepMs(
      skipped, [&] { CHECK(world.Step().ok()); }, options.executor ? WallNanoseconds : ThreadNanoseconds);
}

// Each iteration runs everything from the start, and a counter keeps its best.
double KeepBest(benchmark::State& state, const std::string& name, double ms) {
  benchmark::Counter& best = state.counters.try_emplace(name, ms).first->second;
  return best.value = std::min(best.value, ms);
}

void Flock(benchmark::State& state, FlockOptions flock, int skipped = kWarmUpTicks, bool simd = true) {
  const Scene scene = FlockScene(flock);
  for (auto _ : state) {
    const double ms = KeepBest(state, "best_ms", MeanTickMs(scene, {.simd = simd}, skipped));
    const auto baseline = FloatFlock::Create(flock.count);
    state.counters["ratio"] =
        ms / KeepBest(state, "float_ms", MeanStepMs(skipped, [&] { baseline->Step(); }));
  }
}

// The baseline is two float flocks that share nothing, which shows what the machine's second thread is worth.
void TwoThreads(benchmark::State& state) {
  constexpr int kCount = 100'000;
  const Scene scene = FlockScene({.count = kCount});
  ThreadPoolExecutor executor(2);
  for (auto _ : state) {
    const double one = KeepBest(state, "one_ms", MeanTickMs(scene, {}));
    const double two = KeepBest(state, "two_ms", MeanTickMs(scene, {.executor = &executor}));
    state.counters["speed_up"] = one / two;

    const auto float_ms = [&](size_t threads) {
      const std::unique_ptr<FloatFlock> flocks[] = {FloatFlock::Create(kCount), FloatFlock::Create(kCount)};
      return MeanStepMs(
          kWarmUpTicks, [&] { executor.Run(threads, [&](size_t i) { flocks[i]->Step(); }); },
          threads > 1 ? WallNanoseconds : ThreadNanoseconds);
    };
    const double alone = KeepBest(state, "float_ms", float_ms(1));
    state.counters["float_speed_up"] = 2 * alone / KeepBest(state, "float_pair_ms", float_ms(2));
  }
}

// Scenes that use the other behaviours, and obstacles.
void Example(benchmark::State& state, const std::string& name) {
  const auto source = ReadSceneSource("examples/scenes/" + name + ".yaml");
  CHECK_OK(source);
  const auto scene = LoadScene(*BuildGame(), *source);
  CHECK_OK(scene);
  for (auto _ : state) KeepBest(state, "best_ms", MeanTickMs(*scene, {}, 300));
}

void Repeat(benchmark::Benchmark* benchmark) { benchmark->Iterations(7)->Unit(benchmark::kMillisecond); }

BENCHMARK_CAPTURE(Flock, 10k, FlockOptions{})->Apply(Repeat);
BENCHMARK_CAPTURE(Flock, 100k, FlockOptions{.count = 100'000})->Apply(Repeat);
BENCHMARK_CAPTURE(Flock, 1M, FlockOptions{.count = 1'000'000})->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Flock, plain, FlockOptions{}, kWarmUpTicks, false)->Apply(Repeat);
BENCHMARK_CAPTURE(Flock, settled, FlockOptions{}, 600)->Apply(Repeat);
BENCHMARK_CAPTURE(Flock, cube, FlockOptions{.dimensions = 3})->Apply(Repeat);
// All within one range of each other, and nobody in range of anybody.
BENCHMARK_CAPTURE(Flock, clump, FlockOptions{.spread = 0.01})->Apply(Repeat);
BENCHMARK_CAPTURE(Flock, empty, FlockOptions{.spread = 1e9})->Apply(Repeat);
BENCHMARK(TwoThreads)->Apply(Repeat);
BENCHMARK_CAPTURE(Example, corridor, "corridor")->Apply(Repeat);
BENCHMARK_CAPTURE(Example, predators, "predators")->Apply(Repeat);
BENCHMARK_CAPTURE(Example, sky, "sky")->Apply(Repeat);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
