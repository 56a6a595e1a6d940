// Many small worlds that take turns, as on a server, so that each finds the caches cold. The baseline is one
// world alone. Medians over the ticks, for one world, with no network.
#include <memory>
#include <vector>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/world.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/netplay/random_play/random_players.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

struct Arena {
  Arena(int players, int seed) : world(*World::Create(Load())), random(seed) {
    for (PlayerId player = 0; player < players; ++player) {
      frame.commands.push_back({JoinCommand{player}});
      streams.emplace_back(GhostStream({.player = player}));
    }
    // So that they are not all in step.
    for (int tick = 0; tick <= seed % 64; ++tick) CHECK(world.Step().ok());
  }

  static Scene Load() {
    static const std::shared_ptr<const Game> game = *BuildGame(DefineGame);
    static const SceneSource source = ReadSceneSource("examples/arena/arena.yaml").value();
    return LoadScene(game, source).value();
  }

  void PlanNextFrame() {
    frame = {};
    if (streams.empty()) return;
    frame.inputs = RandomFrame(world.state(), random, {.count = static_cast<int>(streams.size())}).inputs;
  }

  World world;
  Random random;
  Frame frame;
  std::unique_ptr<Replicator> replicator = *Replicator::Create(world.state().shared_content());
  std::vector<GhostStream> streams;
};

void Arenas(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const auto players = static_cast<int>(state.range(1));
  std::vector<std::unique_ptr<Arena>> arenas(count);
  for (int i = 0; i < count; ++i) arenas[i] = std::make_unique<Arena>(players, i);
  Medians medians(state);
  for (auto _ : state) {
    medians.Time("step_us", 1.0 / count, [&] {
      for (const auto& arena : arenas) CHECK(arena->world.Step(arena->frame).ok());
    });
    if (players == 0) continue;
    double bytes = 0;
    medians.Time("snapshots_us", 1.0 / count, [&] {
      for (const auto& arena : arenas) {
        arena->replicator->SetState(arena->world.state());
        for (GhostStream& stream : arena->streams)
          bytes += stream.NextPacked(*arena->replicator).bytes.size();
      }
    });
    medians.Add("client_bytes", bytes / count / players);
    for (const auto& arena : arenas) arena->PlanNextFrame();
  }
  state.counters["sections"] =
      static_cast<double>(arenas[0]->replicator->encoder().sections_written()) / state.iterations();
}
BENCHMARK(Arenas)
    ->ArgNames({"worlds", "players"})
    ->ArgsProduct({{1, 200, 2'000}, {0}})
    ->ArgsProduct({{1, 100, 1'000}, {8}})
    ->Iterations(200)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
