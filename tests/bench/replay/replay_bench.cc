// Ten seconds of a flock with 16 players: played from a replay file, beside the same frames run from the
// scene as `tactus run` would. Both include making the world. In nanoseconds for each tick.
#include <vector>

#include "benchmark/benchmark.h"
#include "sim/ecs/world.h"
#include "sim/files/replay_player.h"
#include "sim/files/testing/replay_recorder.h"
#include "sim/netplay/random_play/random_players.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {
namespace {

constexpr int64_t kTicks = 300;

void Replay(benchmark::State& state) {
  const Scene scene = FlockScene({.count = static_cast<int>(state.range(0))});
  World original = *World::Create(scene);
  ReplayRecorder recorder = *ReplayRecorder::Start(original.state());
  std::vector<Frame> frames;
  for (Random random(1); original.state().tick() < kTicks;) {
    frames.push_back(RandomFrame(original.state(), random, {.count = 16}));
    TACTUS_CHECK(original.Step(frames.back()).ok(), "the flock runs");
    recorder.Add(frames.back(), original.state());
  }
  recorder.Finish(original.state());

  const auto replay = [&] {
    TACTUS_CHECK(PlayReplay(scene.content->shared_game(), FromMemory(recorder.output())).ok(),
                 "the replay is sound");
  };
  const auto run = [&] {
    World world = *World::Create(scene);
    for (const Frame& frame : frames) TACTUS_CHECK(world.Step(frame).ok(), "the flock runs");
    benchmark::DoNotOptimize(world.state().Hash());
  };
  Race(state, kTicks, {{"replay", replay}, {"run", run}});
  state.counters["file_bytes"] = static_cast<double>(recorder.output().size());
}

BENCHMARK(Replay)->Arg(100)->Arg(1'000)->Arg(10'000)->Iterations(5);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
