// A dump of examples/scenes/flock.yaml beside its hash, in nanoseconds for each entity.
#include "benchmark/benchmark.h"
#include "sim/ecs/world.h"
#include "sim/netplay/diagnosis/state_dump.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {
namespace {

void Dump(benchmark::State& state) {
  const FlockOptions flock;
  World world = *World::Create(FlockScene(flock));
  for (int i = 0; i < 10; ++i) TACTUS_CHECK(world.Step().ok(), "the flock runs");
  StateDump dump;
  Race(state, flock.count,
       {{"capture", [&] { dump.Capture(world.state()); }},
        {"hash", [&] { benchmark::DoNotOptimize(world.state().Hash()); }},
        {"fingerprint", [&] { benchmark::DoNotOptimize(dump.Fingerprint()); }},
        {"encode", [&] { benchmark::DoNotOptimize(dump.Encode()); }}});
  state.counters["bytes"] = static_cast<double>(dump.byte_size());
  state.counters["encoded_bytes"] = static_cast<double>(dump.Encode().size());
}

BENCHMARK(Dump)->Iterations(100);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
