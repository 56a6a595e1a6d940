// Times the ECS beside EnTT and raw arrays, on entities with a Position and a Velocity. Read the counters:
// NAME_ns is the best time for one entity, and x_NAME is the ECS's time over NAME's.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstring>
#include <entt/entity/registry.hpp>
#include <span>
#include <string>
#include <vector>

#include "sim/base/hasher.h"
#include "sim/ecs/system.h"
#include "tests/bench/common/race.h"

namespace tactus {
namespace {

constexpr int64_t kMostEntities = 1'000'000;
constexpr Velocity kVelocity{{1, 2, 3}};

struct Sleeper {
  TimeSpan interval = TimeSpan::Minutes(1'000'000);
  TimeSpan next_update;

  static constexpr auto Spec() {
    return ComponentSpec("Sleeper", Field("interval", &Sleeper::interval),
                         Field("next_update", &Sleeper::next_update).Timer(&Sleeper::interval));
  }
};

struct SleeperSystem : System<SleeperSystem> {
  static constexpr SystemSpec Spec() { return SystemSpec("Sleeping"); }
  void Update() override {
    world().EachDue<Sleeper>([this](Entity, Sleeper&) { world().Fail("a timer woke"); });
  }
};

template <class... Components>
World WorldOf(int64_t count, const Components&... components) {
  World world = *World::Create({*Content::Create(*GameBuilder().Add<Sleeper, SleeperSystem>().Build(), {})});
  for (int64_t i = 0; i < count; ++i) WorldEditor(world).Spawn(components...);
  return world;
}

entt::entity CreateIn(entt::registry& registry) {
  const entt::entity entity = registry.create();
  registry.emplace<Position>(entity);
  registry.emplace<Velocity>(entity, kVelocity);
  return entity;
}

// Small worlds get several passes, so that reading the clock costs next to nothing.
template <class Fn>
auto Repeated(int64_t count, Fn pass) {
  return [=] {
    for (int64_t done = 0; done < kMostEntities; done += count) {
      pass();
      benchmark::ClobberMemory();
    }
  };
}

constexpr auto kMove = [](Position& position, const Velocity& velocity) { position.value += velocity.value; };
constexpr auto kMoveAll = [](std::span<Position> positions, std::span<const Velocity> velocities) {
  for (size_t i = 0; i < positions.size(); ++i) kMove(positions[i], velocities[i]);
};

template <bool kByChunk>
void Iterate(benchmark::State& state) {
  const int64_t count = state.range();
  World world = WorldOf(count, Position(), kVelocity);
  std::vector<Position> positions(count);
  const std::vector<Velocity> velocities(count, kVelocity);
  entt::registry viewed, grouped;
  const auto group = grouped.group<Position, Velocity>();
  for (int64_t i = 0; i < count; ++i) CreateIn(viewed), CreateIn(grouped);
  const WorldEditor edit(world);
  Race(state, kMostEntities,
       {{"ecs", Repeated(count, [&] { kByChunk ? edit.EachChunk(kMoveAll) : edit.Each(kMove); })},
        {"raw", Repeated(count, [&] { kMoveAll(positions, velocities); })},
        {"entt_group", Repeated(count, [&] { group.each(kMove); })},
        {"entt_view", Repeated(count, [&] { viewed.view<Position, const Velocity>().each(kMove); })}});
}

// One entity at a time, in memory that both have used before. They are destroyed oldest first.
template <bool kTimesCreate>
void Churn(benchmark::State& state) {
  const int64_t count = state.range();
  World world = WorldOf(0);
  const WorldEditor edit(world);
  entt::registry registry;
  std::vector<Entity> ours;
  std::vector<entt::entity> theirs;
  const auto spawn = [&] {
    for (int64_t i = 0; i < count; ++i) ours.push_back(edit.Spawn(Position(), kVelocity));
  };
  const auto despawn = [&] {
    for (const Entity entity : ours) edit.Despawn(entity);
    ours.clear();
  };
  const auto create = [&] {
    for (int64_t i = 0; i < count; ++i) theirs.push_back(CreateIn(registry));
  };
  const auto destroy = [&] {
    for (const entt::entity entity : theirs) registry.destroy(entity);
    theirs.clear();
  };
  if (kTimesCreate) return Race(state, count, {{"ecs", spawn, despawn}, {"entt", create, destroy}});
  Race(state, count, {{"ecs", despawn, spawn}, {"entt", destroy, create}});
}

// Both columns count as written before each copy. The baseline copies just their bytes, there and back.
void SaveAndRestore(benchmark::State& state) {
  const int64_t count = state.range();
  World world = WorldOf(count, Position(), kVelocity);
  WorldState saved;
  const auto touch = [&] { WorldEditor(world).EachChunk([](std::span<Position>, std::span<Velocity>) {}); };
  std::vector<char> live(count * (sizeof(Position) + sizeof(Velocity)), 1);
  std::vector<char> copy(live.size());
  const auto copy_twice = [&] {
    std::memcpy(copy.data(), live.data(), live.size());
    benchmark::ClobberMemory();
    std::memcpy(live.data(), copy.data(), live.size());
  };
  Race(state, kMostEntities,
       {{"ecs", Repeated(count, [&] { touch(), world.Save(saved), touch(), world.Restore(saved); })},
        {"memcpy", Repeated(count, copy_twice)}});
}

// The baseline is XXH3 over as many bytes, in one block.
void Hash(benchmark::State& state) {
  const int64_t count = state.range();
  const World world = WorldOf(count, Position(), kVelocity);
  const std::string bytes(count * (sizeof(Entity) + sizeof(Position) + sizeof(Velocity)), 'x');
  Race(state, kMostEntities,
       {{"ecs", Repeated(count, [&] { benchmark::DoNotOptimize(world.state().Hash()); })},
        {"xxh3", Repeated(count, [&] { benchmark::DoNotOptimize(HashBytes(bytes)); })}});
}

// Here the times are for one whole tick. The baseline looks at every deadline in an array.
void SleepingTimers(benchmark::State& state) {
  const int64_t count = state.range();
  World world = WorldOf(count, Sleeper());
  const std::vector<Sleeper> sleepers(count, {.next_update = TimeSpan::Max()});
  const auto step = [&] { TACTUS_CHECK(world.Step().ok(), "the timers sleep"); };
  const auto scan = [&] {
    const TimeSpan now = world.state().now();
    benchmark::DoNotOptimize(
        std::ranges::count_if(sleepers, [=](const Sleeper& one) { return one.next_update <= now; }));
  };
  Race(state, kMostEntities / count, {{"ecs", Repeated(count, step)}, {"scan", Repeated(count, scan)}});
}

void AtEachSize(benchmark::Benchmark* bench) {
  bench->Arg(10'000)->Arg(100'000)->Arg(kMostEntities)->Iterations(25)->Unit(benchmark::kMillisecond);
}

BENCHMARK(Iterate<false>)->Name("Each")->Apply(AtEachSize);
BENCHMARK(Iterate<true>)->Name("EachChunk")->Apply(AtEachSize);
BENCHMARK(Churn<true>)->Name("Create")->Apply(AtEachSize);
BENCHMARK(Churn<false>)->Name("Destroy")->Apply(AtEachSize);
BENCHMARK(SaveAndRestore)->Apply(AtEachSize);
BENCHMARK(Hash)->Apply(AtEachSize);
BENCHMARK(SleepingTimers)->Apply(AtEachSize);

}  // namespace
}  // namespace tactus

BENCHMARK_MAIN();
