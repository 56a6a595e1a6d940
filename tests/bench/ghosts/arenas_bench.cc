// Many small worlds that take turns, as on a server, so that each finds the caches cold. The baseline is one
// world alone. Medians over the ticks, for one world, with no network.
#include <malloc.h>

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "benchmark/benchmark.h"
#include "services/content/scene_loader.h"
#include "sim/base/hasher.h"
#include "sim/ecs/world.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/netplay/confirmed_frame.h"
#include "sim/netplay/host/state_history.h"
#include "sim/netplay/random_play/random_players.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/medians.h"

namespace tactus::bench {
namespace {

struct Arena {
  Arena(int players, int seed, bool ordered = true) : world(*World::Create(Load())), random(seed) {
    for (PlayerId player = 0; player < players; ++player) {
      frame.commands.push_back({JoinCommand{player}});
      streams.emplace_back(GhostStream({.player = player, .ordered = ordered}));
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
  std::unique_ptr<netplay::StateHistory> history = std::make_unique<netplay::StateHistory>();
};

std::vector<std::unique_ptr<Arena>> MakeArenas(int count, int players, bool ordered = true) {
  // Reference counts are atomic, as in a server, only once a process has had a second thread.
  std::thread([] {}).join();
  std::vector<std::unique_ptr<Arena>> arenas(count);
  for (int i = 0; i < count; ++i) arenas[i] = std::make_unique<Arena>(players, i, ordered);
  return arenas;
}

// The microseconds of CPU that `work` takes, without those of reading the clock.
template <class Work>
double Microseconds(Work work) {
  const double before = ThreadNanoseconds();
  const double start = ThreadNanoseconds();
  work();
  return (ThreadNanoseconds() - start - (start - before)) / 1000;
}

// The kilobytes of heap that `release` frees for each arena.
template <class Release>
double KilobytesFreed(const std::vector<std::unique_ptr<Arena>>& arenas, Release release) {
  const double before = mallinfo().uordblks;
  for (const auto& arena : arenas) release(*arena);
  return (before - mallinfo().uordblks) / 1000 / static_cast<double>(arenas.size());
}

void Arenas(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const auto players = static_cast<int>(state.range(1));
  const auto arenas = MakeArenas(count, players);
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

// Gives a hash of the bytes. `ack_delay` is in ticks, and 0 for ordered streams.
[[gnu::noinline]] uint64_t SendSnapshots(Arena& arena, uint64_t ack_delay) {
  uint64_t hash = 0;
  arena.replicator->SetState(arena.world.state());
  for (GhostStream& stream : arena.streams) {
    const GhostStream::Packed packed = stream.NextPacked(*arena.replicator);
    hash += HashBytes(packed.bytes);
    if (ack_delay != 0 && packed.sequence >= ack_delay)
      CHECK(stream.Acknowledge(packed.sequence + 1 - ack_delay).ok());
  }
  return hash;
}

// Eight ghost clients, whose snapshots are made straight after each world's step. The label is a hash of all
// the bytes, which an optimisation must not change.
void Snapshots(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const auto ack_delay = static_cast<uint64_t>(state.range(1));
  const auto arenas = MakeArenas(count, 8, ack_delay == 0);
  Medians medians(state);
  uint64_t hash = 0;
  for (auto _ : state) {
    double step = 0, snapshots = 0;
    for (const auto& arena : arenas) {
      step += Microseconds([&] { CHECK(arena->world.Step(arena->frame).ok()); });
      snapshots += Microseconds([&] { hash += SendSnapshots(*arena, ack_delay); });
      arena->PlanNextFrame();
    }
    medians.Add("step_us", step / count);
    medians.Add("snapshots_us", snapshots / count);
  }
  state.SetLabel(std::to_string(hash));
  state.counters["kB"] = KilobytesFreed(arenas, [](Arena& arena) {
    arena.streams.clear();
    arena.replicator.reset();
  });
}
BENCHMARK(Snapshots)
    ->ArgNames({"worlds", "ack_delay"})
    ->ArgsProduct({{1, 10, 300}, {0, 1, 3}})
    ->Iterations(200)
    ->Unit(benchmark::kMillisecond);

// What eight lockstep or rollback clients add to each step. The hash is taken on every tenth tick, and its
// time is that of one call.
void Frames(benchmark::State& state) {
  const auto count = static_cast<int>(state.range(0));
  const auto arenas = MakeArenas(count, 8);
  Medians medians(state);
  for (int tick = 0; auto _ : state) {
    const bool checked = ++tick % 10 == 0;
    double record = 0, hash = 0, write = 0;
    for (const auto& arena : arenas) {
      const WorldState& after = arena->world.state();
      CHECK(arena->world.Step(arena->frame).ok());
      record += Microseconds([&] { arena->history->Record(after, checked); });
      if (checked) hash += Microseconds([&] { benchmark::DoNotOptimize(after.Hash()); });
      write += Microseconds([&] {
        std::string bytes;
        netplay::WriteConfirmedFrame(after.content().game(), arena->frame, std::nullopt, bytes);
      });
      arena->PlanNextFrame();
    }
    medians.Add("record_us", record / count);
    medians.Add("write_us", write / count);
    if (checked) medians.Add("hash_us", hash / count);
  }
  state.counters["kB"] = KilobytesFreed(arenas, [](Arena& arena) { arena.history.reset(); });
}
BENCHMARK(Frames)->ArgName("worlds")->Arg(1)->Arg(300)->Iterations(200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
