// What durability costs. The store is SQLite, in a folder under TMPDIR.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <thread>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "services/content/scene_loader.h"
#include "services/host/scheduler.h"
#include "services/host/world_journal.h"
#include "services/journal/history.h"
#include "services/store/sqlite_store.h"
#include "sim/ecs/frame_codec.h"
#include "sim/files/replayer.h"
#include "sim/netplay/random_play/random_players.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/common/race.h"

namespace tactus::bench {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

Scene ArenaScene() {
  static const std::shared_ptr<const Game> game = *BuildGame(DefineGame);
  return LoadScene(game, ReadSceneSource("examples/arena/arena.yaml").value()).value();
}

double ProcessSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// All of a host that stores worlds.
class Journals {
 public:
  explicit Journals(const DurabilityOptions& options) : options_(options) {
    CHECK_OK(store_->RenewLeases("", {}));
  }
  ~Journals() {
    disk_.Stop();
    std::filesystem::remove_all(folder_);
  }

  WorldJournal Open(const World& world) {
    const NewHistory start{{absl::StrCat("w", ++worlds_)}, {}, 1, MakeCheckpoint(world.state()).value()};
    return {context_, store_->StartHistory(start).value().lease, &world};
  }
  size_t CheckpointsOfFirstWorld() {
    return store_->ListCheckpoints(store_->FindWorld("w1")->lease.history)->size();
  }
  const Clock& clock() const { return clock_; }

 private:
  const DurabilityOptions options_;
  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / absl::StrCat("tactus-bench-", getpid());
  const std::unique_ptr<Store> store_ = OpenSqliteStore(folder_).value();
  SteadyClock clock_;
  Metrics metrics_;
  Scheduler disk_{clock_, 2};
  const std::shared_ptr<JournalWriter> writer_ =
      std::make_shared<JournalWriter>(*store_, disk_, clock_, metrics_, options_);
  const std::shared_ptr<Checkpointer> checkpointer_ =
      std::make_shared<Checkpointer>(*store_, *writer_, disk_, clock_, metrics_, options_);
  const JournalContext context_{*writer_, *checkpointer_, clock_, options_};
  int worlds_ = 0;
};

// As WorldRunner does, without clients. Returns the time that the journal took.
Duration RunFrame(World& world, const Frame& frame, WorldJournal& journal, const Clock& clock) {
  const Instant start = clock.Now();
  CHECK(world.Step(frame).ok());
  const Instant stepped = clock.Now();
  CHECK_OK(journal.Record(frame, world.state(), stepped - start));
  journal.Publish(&world);
  return clock.Now() - stepped;
}

// The real time for which a checkpoint keeps a flock from its next tick, beside all the work that it takes.
void CheckpointHoldUp(benchmark::State& state) {
  World world = *World::Create(FlockScene({.count = static_cast<int>(state.range(0))}));
  Journals journals({.checkpoint_interval = milliseconds(1)});
  WorldJournal journal = journals.Open(world);
  std::vector<double> held;
  while (state.KeepRunning()) {
    held.push_back(
        std::chrono::duration<double, std::milli>(RunFrame(world, {}, journal, journals.clock())).count());
    while (journals.CheckpointsOfFirstWorld() <= held.size()) std::this_thread::sleep_for(milliseconds(20));
    std::this_thread::sleep_for(milliseconds(20));
  }
  state.counters["held_ms"] = Median(held);
  state.counters["worst_held_ms"] = std::ranges::max(held);
  double start = ThreadNanoseconds();
  state.counters["bytes"] = static_cast<double>(MakeCheckpoint(world.state())->archive.size());
  state.counters["off_thread_ms"] = (ThreadNanoseconds() - start) / 1e6;
  start = ThreadNanoseconds();
  benchmark::DoNotOptimize(world.state().Hash());
  state.counters["hash_ms"] = (ThreadNanoseconds() - start) / 1e6;
}
BENCHMARK(CheckpointHoldUp)->Arg(100'000)->Iterations(7)->Unit(benchmark::kMillisecond);

// Players who stay, and whose inputs change on every tick.
std::vector<Frame> ArenaFrames(int players, int count) {
  World world = *World::Create(ArenaScene());
  Random random(1);
  std::vector<Frame> frames(count);
  for (PlayerId player = 0; player < players; ++player) frames[0].commands.push_back({JoinCommand{player}});
  for (Frame& frame : frames) {
    while (&frame != frames.data() && std::ssize(frame.inputs) < players) {
      for (PlayerInput& input : RandomFrame(world.state(), random, {.count = players}).inputs) {
        input.player = std::ssize(frame.inputs);
        if (input.player < players) frame.inputs.push_back(std::move(input));
      }
    }
    CHECK(world.Step(frame).ok());
  }
  return frames;
}

// The process's CPU, in cores, while 100 arenas run in real time on one worker.
double ArenaLoad(const std::vector<Frame>& frames, bool journalled, seconds length) {
  struct Arena {
    World world = *World::Create(ArenaScene());
    WorldJournal journal;
    size_t next_frame = 0;
  };
  Journals journals({});
  std::vector<Arena> arenas(100);
  for (Arena& arena : arenas) arena.journal = journalled ? journals.Open(arena.world) : WorldJournal();
  Scheduler worker(journals.clock(), 1);
  const Duration tick = Duration(seconds(1)) / arenas[0].world.state().content().settings().tick_rate;
  for (Arena& arena : arenas) {
    worker.Repeat(tick, [&] {
      RunFrame(arena.world, frames[arena.next_frame++ % frames.size()], arena.journal, journals.clock());
    });
    std::this_thread::sleep_for(tick / arenas.size());
  }
  const double start = ProcessSeconds();
  std::this_thread::sleep_for(length);
  return (ProcessSeconds() - start) / static_cast<double>(length.count());
}

// It has no network, which would add far more to both sides. A run holds one checkpoint of each world, so it
// is a little longer than the time between two.
void JournalOfArenas(benchmark::State& state) {
  const seconds length(state.range(1));
  const std::vector<Frame> frames = ArenaFrames(static_cast<int>(state.range(0)), 1200);
  while (state.KeepRunning()) {
    const double bare = ArenaLoad(frames, /*journalled=*/false, length);
    const double journalled = ArenaLoad(frames, /*journalled=*/true, length);
    state.counters["bare_cores"] = bare;
    state.counters["journalled_cores"] = journalled;
    state.counters["added_percent"] = 100 * (journalled / bare - 1);
  }
}
BENCHMARK(JournalOfArenas)
    ->ArgNames({"players", "seconds"})
    ->Args({0, 33})
    ->Args({4, 33})
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

// Unsealing, decoding and checking a hash each second, beside stepping the same frames from memory.
void Replay(benchmark::State& state, const Scene& scene, const std::vector<Frame>& frames) {
  const World start = *World::Create(scene);
  World world(start.state());
  JournalBatch batch;
  for (const Frame& frame : frames) {
    CHECK(world.Step(frame).ok());
    std::string bytes;
    WriteFrame(scene.content->game(), frame, bytes);
    batch.AddFrame(bytes, static_cast<int64_t>(world.state().frame()), world.state().tick());
    if (world.state().tick() % scene.content->settings().tick_rate == 0) batch.AddHash(world.state().Hash());
  }
  const std::string sealed = batch.Seal();
  const auto rewind = [&] { world.Restore(start.state()); };
  const auto run = [&] {
    for (const Frame& frame : frames) CHECK(world.Step(frame).ok());
  };
  const auto replay = [&] { CHECK(Replayer(world).Play(*JournalBatch::Unseal(sealed)).ok()); };
  Race(state, std::ssize(frames), {{"replay", replay, rewind}, {"run", run, rewind}});
  state.counters["bytes_per_tick"] = static_cast<double>(sealed.size()) / static_cast<double>(frames.size());
}

void ReplayFlock(benchmark::State& state) { Replay(state, FlockScene({}), std::vector<Frame>(120)); }
void ReplayArena(benchmark::State& state) {
  Replay(state, ArenaScene(), ArenaFrames(static_cast<int>(state.range(0)), 1200));
}
BENCHMARK(ReplayFlock)->Iterations(7)->Unit(benchmark::kMillisecond);
BENCHMARK(ReplayArena)->ArgName("players")->Arg(0)->Arg(4)->Iterations(20)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tactus::bench

BENCHMARK_MAIN();
