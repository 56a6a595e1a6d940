// Times a tick of 1,000 characters on hills, and a ghost client's tick among static colliders.
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstdint>
#include <utility>

#include "sim/ghosts/client/test_link.h"
#include "sim/systems/builtins.h"
#include "sim/systems/character.h"
#include "sim/systems/collider.h"
#include "sim/systems/move_input.h"
#include "sim/systems/player_body.h"
#include "sim/systems/rigid_body.h"

namespace tactus {
namespace {

using builtin::Character;
using builtin::Collider;
using builtin::ColliderShape;

Vec3 Up(int dimensions, Fixed height) { return dimensions == 2 ? Vec3{0, height, 0} : Vec3{0, 0, height}; }

World WorldWithGravity(int dimensions) {
  return *World::Create(
      {*Content::Create(*BuildGame(), WorldSettings{.tick_rate = 60, .dimensions = dimensions}, {}),
       {ToValue(builtin::Physics{.gravity = Up(dimensions, -30)})}});
}

Collider Figure(int dimensions) {
  return {.shape = ColliderShape::kCapsule, .radius = 0.4_fx, .size = Up(dimensions, 0.8_fx)};
}

// A chain or a height field, with a point every 2 units.
void AddHills(WorldEditor<> edit, int dimensions, Random& random) {
  if (dimensions == 2) {
    const Entity hills = edit.Spawn(Position(), Collider{.shape = ColliderShape::kChain});
    edit.AddBuffer<builtin::ColliderPoint>(hills);
    for (int i = 0; i < 5'100; ++i)
      edit.EditItems<builtin::ColliderPoint>(hills).Append({{2 * i, random.Between(0, 1), 0}});
    return;
  }
  const Entity hills = edit.Spawn(
      Position(), Collider{.shape = ColliderShape::kHeightField, .size = {2, 2, 0}, .columns = 200});
  edit.AddBuffer<builtin::ColliderHeight>(hills);
  for (int i = 0; i < 200 * 200; ++i)
    edit.EditItems<builtin::ColliderHeight>(hills).Append({random.Between(0, 1)});
}

// Each runs to and fro, and jumps every 4 seconds.
void ThousandCharacters(benchmark::State& state) {
  const auto dimensions = static_cast<int>(state.range(0));
  World world = WorldWithGravity(dimensions);
  const WorldEditor<> edit(world);
  Random random(1);
  AddHills(edit, dimensions, random);
  for (int i = 0; i < 1'000; ++i) {
    const Vec3 place =
        dimensions == 2 ? Vec3{50 + 10 * i, 0, 0} : Vec3{40 + i % 32 * 10, 40 + i / 32 * 10, 0};
    edit.Spawn(Position{place + Up(dimensions, 2)}, Figure(dimensions), Character());
  }
  const auto tick = [&] {
    edit.Each([&](Entity entity, Character& character) {
      const int64_t phase = (world.state().tick() + entity.slot() * 7) % 240;
      character.move = {phase < 120 ? 1 : -1, 0, 0};
      character.jump = phase < 30;
    });
    if (!world.Step().ok()) state.SkipWithError("the world failed");
  };
  for (int i = 0; i < 60; ++i) tick();
  for (auto _ : state) tick();
}

// The client receives a snapshot and predicts a tick.
void ClientAmongScenery(benchmark::State& state) {
  World world = WorldWithGravity(2);
  const WorldEditor<> edit(world);
  for (int64_t i = 0; i < state.range(0); ++i)
    edit.Spawn(Position{{20 * i, -1, 0}}, Collider{.shape = ColliderShape::kBox, .size = {20, 2, 0}},
               Ghost());
  edit.Spawn(Position{{0, 1, 0}}, Figure(2), Character(), PlayerBody(), GhostOwner{test::kPlayer},
             Ghost{.mode = GhostMode::kOwnerPredicted});
  test::TestLink link(std::move(world), {});
  link.Run(60);
  for (auto _ : state) {
    link.Hold(MoveInput{.move = {link.predicted_tick() % 60 < 30 ? 1 : -1, 0, 0}});
    link.TickServer();
    const auto start = std::chrono::steady_clock::now();
    link.TickClient();
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  state.counters["resimulated"] = static_cast<double>(link.stats().resimulated_ticks);
}

BENCHMARK(ThousandCharacters)
    ->ArgName("dimensions")
    ->DenseRange(2, 3)
    ->Iterations(240)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(ClientAmongScenery)
    ->ArgName("colliders")
    ->Arg(1)
    ->Arg(1'000)
    ->Iterations(1'000)
    ->UseManualTime()
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tactus

BENCHMARK_MAIN();
