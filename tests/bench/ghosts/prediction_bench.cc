// A client that predicts a few ghosts 8 ticks ahead, beside one that interpolates them, in a flock that both
// interpolate. Medians over the ticks, in microseconds for Receive and Advance.
#include <memory>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "sim/ecs/world_editor.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/systems/prediction/client_content.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

constexpr int64_t kTicksAhead = 8;

void Predict(benchmark::State& state) {
  const auto birds = static_cast<int>(state.range(0));
  const bool mispredicts = state.range(2) != 0;
  Scene scene = FlockScene({});
  scene.spawns.at(0).count = birds;
  World world = *World::Create(scene);
  const WorldEditor<> edit(world);
  Entity last;
  for (int64_t i = 0; i < state.range(1); ++i) {
    const Position position{edit.random().Inside(*edit.settings().bounds)};
    last = edit.Spawn(position, Velocity{edit.RandomDirection()}, Ghost{.mode = GhostMode::kPredicted});
  }
  const auto replicator = *Replicator::Create(scene.content);
  GhostStream stream({});
  PackedDecoder decoder(replicator->schema());
  const auto content = *ClientContent(*scene.content, std::nullopt);
  const auto predicting = *GhostWorld::Create(content);
  const auto plain = *GhostWorld::Create(content, {.should_predict = [](const GhostRef&) { return false; }});
  Medians medians(state);
  for (auto _ : state) {
    if (mispredicts) edit.Edit<Velocity>(last).value = edit.RandomDirection();
    CHECK(world.Step().ok());
    replicator->SetState(world.state());
    const GhostStream::Packed packed = stream.NextPacked(*replicator);
    const GhostUpdate update = *decoder.Decode(packed.sequence, packed.bytes);
    const int64_t tick = world.state().tick();
    // They take turns to go first, since the second finds the snapshot in the cache.
    for (int turn = 0; turn < 2; ++turn) {
      const bool predicts = (tick + turn) % 2 == 0;
      GhostWorld& client = predicts ? *predicting : *plain;
      medians.Time(predicts ? "predicting_us" : "interpolating_us", 1, [&] {
        CHECK(client.Receive(update).ok());
        CHECK(client.Advance({tick - 2, tick + kTicksAhead}).ok());
      });
    }
  }
  state.counters["ticks_run"] =
      benchmark::Counter(static_cast<double>(predicting->prediction_stats().simulated_ticks),
                         benchmark::Counter::kAvgIterations);
}
BENCHMARK(Predict)
    ->ArgNames({"birds", "predicted", "mispredicts"})
    ->Args({10'000, 1, 0})
    ->Args({10'000, 1, 1})
    ->ArgsProduct({{0}, {1, 100, 1000}, {0, 1}})
    ->Iterations(300)
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
