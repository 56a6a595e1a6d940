// Times lag compensation and markers beside the same work without them. Read the counters: NAME_ns is the
// best time for one entity or marker, and x_NAME is the first runner's time over NAME's.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <vector>

#include "sim/base/check.h"
#include "sim/systems/builtins.h"
#include "sim/systems/markers.h"
#include "sim/systems/move_input.h"
#include "sim/systems/play_settings.h"
#include "sim/systems/spatial_index.h"
#include "tests/bench/common/race.h"

namespace tactus {
namespace {

constexpr TimeSpan kLimit = TimeSpan::Milliseconds(250);

void Step(World& world, const Frame& frame = {}) { TACTUS_CHECK(world.Step(frame).ok(), "the world runs"); }

// Moving ghosts at 60 ticks a second, and a player 0 who sees them 7.5 ticks late.
World Runners(int64_t count, TimeSpan lag_compensation) {
  const std::shared_ptr<const Game> game = *BuildGame();
  SceneSettings settings(*game, {.tick_rate = 60, .dimensions = 2});
  settings.Set(PlaySettings{.lag_compensation = lag_compensation});
  World world = *World::Create({*Content::Create(game, settings)});
  const WorldEditor<> edit(world);
  for (int64_t i = 0; i < count; ++i) {
    const Position position{edit.random().Inside({{0, 0, 0}, {200, 200, 0}})};
    edit.Spawn(position, Velocity{edit.RandomDirection()}, Radius(), Ghost(), LagCompensated());
  }
  Step(world, {.commands = {{JoinCommand()}}, .inputs = {{0, ToValue(MoveInput()).lanes, 7.5_fx}}});
  for (int tick = 0; tick < 20; ++tick) Step(world);
  return world;
}

// Each player has selected a runner of its own.
World Marked(int64_t count) {
  World world = Runners(count, TimeSpan());
  Frame frame;
  WorldView(world.state()).Each([&](Entity target) {
    const auto player = static_cast<PlayerId>(frame.commands.size());
    frame.commands.push_back(
        {GameCommand{player, ToValue(SetMarkerCommand{target, MarkerKind::kSelected, true})}});
  });
  Step(world, frame);
  return world;
}

void TickWithHistory(benchmark::State& state) {
  World with = Runners(state.range(), kLimit);
  World without = Runners(state.range(), TimeSpan());
  Race(state, state.range(), {{"history", [&] { Step(with); }}, {"none", [&] { Step(without); }}});
}

void SaveWithHistory(benchmark::State& state) {
  World with = Runners(state.range(), kLimit);
  World without = Runners(state.range(), TimeSpan());
  WorldState saved_with, saved_without;
  Race(state, state.range(),
       {{"history", [&] { with.Save(saved_with); }, [&] { Step(with); }},
        {"none", [&] { without.Save(saved_without); }, [&] { Step(without); }}});
}

// One ray, with the index that it needs.
void Shot(benchmark::State& state) {
  World world = Runners(state.range(), kLimit);
  const WorldEditor<> edit(world);
  SpatialIndex<> index;
  const auto fire = [](SpatialQueries& queries) {
    benchmark::DoNotOptimize(queries.Raycast({}, {200, 200, 0}).size());
  };
  Race(state, state.range(),
       {{"seen", [&] { fire(index.SeenBy(edit, 0)); }}, {"present", [&] { fire(index.In(edit)); }}});
}

void TickWithMarkers(benchmark::State& state) {
  World with = Marked(state.range());
  World without = Runners(state.range(), TimeSpan());
  Race(state, state.range(), {{"markers", [&] { Step(with); }}, {"none", [&] { Step(without); }}});
}

void QueryMarkers(benchmark::State& state) {
  const World world = Marked(state.range());
  const auto find = [&](const MarkerQuery& query) {
    benchmark::DoNotOptimize(FindMarkers(world.state(), query).size());
  };
  Race(state, state.range(),
       {{"stacked", [&] { find({.camera = MarkerCamera{{0, 0, 50}}}); }}, {"plain", [&] { find({}); }}});
}

void AtEachSize(benchmark::Benchmark* bench) { bench->Arg(128)->Arg(10'000)->Iterations(25); }

BENCHMARK(TickWithHistory)->Apply(AtEachSize);
BENCHMARK(SaveWithHistory)->Apply(AtEachSize);
BENCHMARK(Shot)->Apply(AtEachSize);
BENCHMARK(TickWithMarkers)->Apply(AtEachSize);
BENCHMARK(QueryMarkers)->Apply(AtEachSize);

}  // namespace
}  // namespace tactus

BENCHMARK_MAIN();
