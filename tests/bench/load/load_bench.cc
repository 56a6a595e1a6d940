// How many arenas one core holds at 30 Hz: with their six bots alone, and with eight players more.
//
// The server is the arena's own command, with its journal on SQLite and every thread on one core. It holds a
// number of worlds if 99% of their ticks begin within 5 ms, they keep their rate, and the players get 95% of
// their updates. The players are on the other cores, over loopback, where the sender also pays for delivery.
// The baseline is STEP-US, the time inside World::Step, beside CPU-US, all that a world's tick costs the
// server. OTHERS is what other programs took of its core; past a few percent, the trial says little.
//
// With no flags it takes at most 90 s. Its trials are then too short to have checkpoints in them;
// `--trial_seconds 35 --search_seconds 600` has.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/check.h"
#include "sim/systems/builtins.h"
#include "tests/bench/load/pinned_server.h"
#include "tests/bench/load/players.h"

ABSL_FLAG(std::vector<std::string>, clients, std::vector<std::string>({"none", "grpc", "websocket"}),
          "How players connect; there is a search for each");
ABSL_FLAG(bool, rollback, false, "The players are rollback clients, in place of ghost clients");
ABSL_FLAG(int, trial_seconds, 3, "How long each number of worlds is measured");
ABSL_FLAG(int, search_seconds, 24, "A search starts no trial that would end later");
ABSL_FLAG(int, worlds, 0, "Make one trial with this many, in place of a search");

namespace tactus::bench {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

constexpr int kPlayersPerWorld = 8;
constexpr auto kTimeToSettle = std::chrono::milliseconds(500);
// A search ends once the most that held is this close to the fewest that did not.
constexpr double kPrecision = 1.04;
constexpr double kBusyCore = 0.7;

struct Trial {
  bool held() const { return on_time >= 0.99 && ticks >= 0.98 && updates >= 0.95; }

  int worlds = 0;
  // Each is a share of 1.
  double on_time = 0;
  double ticks = 0;
  double updates = 1;
  double core = 0;
  double others = 0;
  // For one tick of one world.
  double cpu_us = 0;
  double step_us = 0;
  double kb_per_world = 0;
};

class Load {
 public:
  Load(const SceneSource& source, const Content& content, const std::string& clients)
      : server_("examples/arena/arena", source), tick_rate_(content.settings().tick_rate) {
    const ClientMode mode = absl::GetFlag(FLAGS_rollback) ? ClientMode::kRollback : ClientMode::kGhost;
    if (clients == "grpc") players_.emplace(content, mode, Protocol::kGrpc, server_.grpc_port());
    if (clients == "websocket") players_.emplace(content, mode, Protocol::kWebSocket, server_.web_port());
    CHECK(players_ || clients == "none") << "--clients takes none, grpc and websocket";
  }

  bool has_players() const { return players_.has_value(); }

  Trial Try(int worlds) {
    Resize(worlds);
    const Reading before = Read();
    std::this_thread::sleep_for(seconds(absl::GetFlag(FLAGS_trial_seconds)));
    const Reading after = Read();
    const auto rise = [&](const std::string& name) { return after.series.at(name) - before.series.at(name); };
    const double length = std::chrono::duration<double>(after.time - before.time).count();
    const double due = length * tick_rate_ * worlds;
    const double ticks = rise("tactus_tick_lateness_seconds_count");
    const double cpu = rise("process_cpu_seconds_total");
    return {.worlds = worlds,
            .on_time = rise("tactus_tick_lateness_seconds_bucket{le=\"0.005\"}") / ticks,
            .ticks = ticks / due,
            .updates =
                players_ ? static_cast<double>(after.updates - before.updates) / (due * kPlayersPerWorld) : 1,
            .core = cpu / length,
            .others = std::max(1 - (cpu + after.idle_seconds - before.idle_seconds) / length, 0.0),
            .cpu_us = cpu / ticks * 1e6,
            .step_us = rise("tactus_tick_duration_seconds_sum") / ticks * 1e6,
            // A process keeps the memory of deleted worlds for its next.
            .kb_per_world = (after.series.at(kMemory) - empty_bytes_) / most_worlds_ / 1000};
  }

 private:
  static constexpr char kMemory[] = "process_resident_memory_bytes";

  struct Reading {
    std::map<std::string, double> series;
    Clock::time_point time;
    int64_t updates = 0;
    double idle_seconds = 0;
  };

  Reading Read() const {
    return {server_.Scrape(), Clock::now(), players_ ? players_->updates() : 0, PinnedServer::IdleSeconds()};
  }

  void Resize(int worlds) {
    if (players_) players_->KeepFirst(static_cast<size_t>(worlds) * kPlayersPerWorld);
    server_.Resize(worlds);
    for (int i = worlds_ * kPlayersPerWorld; players_ && i < worlds * kPlayersPerWorld; ++i)
      players_->Join(PinnedServer::WorldName(i / kPlayersPerWorld), i % kPlayersPerWorld);
    while (players_ && players_->waiting() > 0) std::this_thread::sleep_for(kTimeToSettle / 10);
    std::this_thread::sleep_for(kTimeToSettle);
    worlds_ = worlds;
    most_worlds_ = std::max(most_worlds_, worlds);
  }

  PinnedServer server_;
  const int tick_rate_;
  const double empty_bytes_ = server_.Scrape().at(kMemory);
  std::optional<Players> players_;
  int worlds_ = 0;
  int most_worlds_ = 0;
};

Trial Print(const Trial& trial) {
  std::printf("%7d %8.2f%% %6.1f%% %7.1f%% %5.0f%% %6.0f%% %8.1f %8.1f %9.0f  %s\n", trial.worlds,
              trial.on_time * 100, trial.ticks * 100, trial.updates * 100, trial.core * 100,
              trial.others * 100, trial.cpu_us, trial.step_us, trial.kb_per_world,
              trial.held() ? "held" : "too many");
  std::fflush(stdout);
  return trial;
}

// It goes by how busy the core is until a trial fails, and then by halves.
void Search(Load& load, Clock::time_point end) {
  const auto has_time = [&] { return Clock::now() + seconds(absl::GetFlag(FLAGS_trial_seconds) + 1) <= end; };
  int held = 0;
  std::optional<int> too_many;
  for (int worlds = load.has_players() ? 16 : 300; worlds > held;) {
    Trial trial = Print(load.Try(worlds));
    // One hiccup of the machine would otherwise cap the search.
    if (!trial.held() && trial.core < kBusyCore && has_time()) trial = Print(load.Try(worlds));
    trial.held() ? held = worlds : too_many.emplace(worlds);
    if (too_many && *too_many <= held * kPrecision) break;
    if (!has_time()) break;
    worlds = too_many ? (held + *too_many) / 2
                      : static_cast<int>(worlds * std::clamp(0.9 / trial.core, 1.12, 4.0));
  }
  std::printf("One core holds %d worlds%s\n", held, too_many ? "." : ", and the search ran out of time.");
}

void Run() {
  const SceneSource source = ReadSceneSource("examples/arena/arena.yaml").value();
  const Scene scene = LoadScene(*BuildGame(DefineGame), source).value();
  for (const std::string& clients : absl::GetFlag(FLAGS_clients)) {
    const Clock::time_point end = Clock::now() + seconds(absl::GetFlag(FLAGS_search_seconds));
    Load load(source, *scene.content, clients);
    std::printf(
        "\nClients: %s\n WORLDS   ON-TIME   TICKS  UPDATES   CORE  OTHERS   CPU-US  STEP-US  KB/WORLD\n",
        clients.c_str());
    if (const int worlds = absl::GetFlag(FLAGS_worlds); worlds > 0) {
      Print(load.Try(worlds));
    } else {
      Search(load, end);
    }
  }
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  tactus::bench::Run();
}
