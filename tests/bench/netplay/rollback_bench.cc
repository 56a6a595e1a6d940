// A rollback client of the flock that guesses wrong in every tick, and so rewinds and runs 8 ticks again. The
// baselines are the same 8 ticks in a plain world, and a memcpy of the columns that they write: once for the
// rewind, and once for each tick's save.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

#include "sim/ecs/table_view.h"
#include "sim/netplay/client/rollback_world.h"
#include "sim/systems/move_input.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {
namespace {

constexpr int kDepth = 8;

// Adds up the time between each step's first stage and its last, which is what any way of running it costs.
struct TickTimer final : StepObserver {
  void AfterStage(std::string_view system, const WorldState& /*state*/) override {
    const double now = ThreadNanoseconds();
    if (!system.empty()) total += now - last;
    last = now;
  }

  double last = 0;
  double total = 0;
};

// Counts those that one tick writes, and all of them.
std::pair<size_t, size_t> ColumnBytes(const WorldState& state) {
  size_t written = 0;
  size_t all = 0;
  for (const internal::Table* table : internal::TableView(state).tables(Domain::kGame)) {
    for (uint32_t column = 0; table->size() > 0 && column < table->archetype().columns().size(); ++column) {
      const size_t bytes = size_t{table->size()} * table->archetype().columns()[column].row_bytes;
      all += bytes;
      if (table->LastWrite(0, column).tick == state.tick()) written += bytes;
    }
  }
  return {written, all};
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2] / 1000;
}

template <class Fn>
double Time(Fn work) {
  const double start = ThreadNanoseconds();
  work();
  benchmark::ClobberMemory();
  return ThreadNanoseconds() - start;
}

void Run(int count, int rounds) {
  World server = *World::Create(FlockScene({.count = count}));
  TACTUS_CHECK(server.Step({.commands = {{JoinCommand{1}}}}).ok(), "the player joins");
  const auto [written, all] = ColumnBytes(server.state());
  TickTimer client_timer;
  netplay::RollbackWorld::Counts counts;
  netplay::RollbackWorld client(server.state(), 2, {.observer = &client_timer}, counts);
  World plain(server.state());
  // As in the client, each copy has a place of its own.
  std::vector<std::vector<char>> copies(kDepth + 1, std::vector<char>(written, 1));
  std::vector<char> live(written, 1);

  std::vector<double> rollbacks;
  std::vector<double> plains;
  std::vector<double> overheads;
  std::vector<double> memcpys;
  std::vector<netplay::Event> events;
  for (int round = 0; round < rounds; ++round) {
    const netplay::ConfirmedFrame surprise{{.inputs = {{1, ToValue(MoveInput{{round + 1, 0, 0}}).lanes}}}};
    plain.Restore(client.confirmed());
    client_timer.total = 0;
    rollbacks.push_back(Time([&] {
      client.Confirm(surprise, events);
      client.Predict(client.confirmed().tick() + kDepth - 1, [](const WorldState&, Frame&) {});
    }));
    overheads.push_back(rollbacks.back() - client_timer.total);
    // The copies take turns with ticks here too, or they would have the caches to themselves.
    double copying = Time([&] { std::memcpy(live.data(), copies[round % (kDepth + 1)].data(), written); });
    double ticking = 0;
    for (int i = 1; i <= kDepth; ++i) {
      ticking +=
          Time([&] { TACTUS_CHECK(plain.Step(i == 1 ? surprise.frame : Frame()).ok(), "the flock runs"); });
      std::memset(live.data(), i, written);
      copying += Time([&] { std::memcpy(copies[(round + i) % (kDepth + 1)].data(), live.data(), written); });
    }
    plains.push_back(ticking);
    memcpys.push_back(copying);
    TACTUS_CHECK(client.state().Hash() == plain.state().Hash(), "both ran the same ticks");
    // The hash that agrees, off the clock, which lets the client reuse its oldest states.
    if (round % 10 == 9) {
      plain.Restore(client.confirmed());
      TACTUS_CHECK(plain.Step().ok(), "the flock runs");
      client.Confirm({{}, plain.state().Hash()}, events);
    }
  }
  TACTUS_CHECK(std::cmp_equal(counts.rollbacks, rounds - 1) && !client.TakeMismatch(),
               "every guess was wrong, and nothing else");
  std::printf("%d agents, %zu of %zu kB copied: rollback %.0f us; plain ticks %.0f us; memcpy %.0f us\n",
              count, written / 1000, all / 1000, Median(rollbacks), Median(plains), Median(memcpys));
  std::printf("  outside its ticks %.0f us, %.2fx memcpy; in all %.3fx (plain ticks + 1.5 memcpy)\n",
              Median(overheads), Median(overheads) / Median(memcpys),
              Median(rollbacks) / (Median(plains) + 1.5 * Median(memcpys)));
}

}  // namespace
}  // namespace tactus::bench

int main() {
  tactus::bench::Run(10'000, 200);
  tactus::bench::Run(100'000, 40);
}
