// What one tick of one match costs a server at 30 Hz: ours, beside Colyseus and beside servers with no game.
//
//   load_bench --cases=arena --subjects=colyseus,websocket --matches=20 --seconds=2
//
// An arena has 8 players and about 20 moving entities, and a crowd has 50 players and 1,000. Our server is
// the arena's own command, with its journal on SQLite. Each server has all its threads on one core. The
// clients are on the other cores, over loopback, where the sender also pays for delivery.
//
// CPU-US is all that the server's process spends, for one tick of one match, and STEP-US is the part of that
// inside World::Step. ON-TIME is the share of ticks that began within 5 ms. OTHERS is what other programs
// took of the core; past a few percent, the trial says little. KB/MATCH is what the process has grown by, so
// with few matches it includes what they share.
//
// The default trials are too short to have checkpoints in them; those of `--seconds=35` have.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/load/baselines.h"
#include "tests/bench/load/colyseus.h"
#include "tests/bench/load/load.h"
#include "tests/bench/load/tactus_server.h"

ABSL_FLAG(std::vector<std::string>, cases, std::vector<std::string>({"arena", "crowd"}),
          "The kinds of match");
ABSL_FLAG(
    std::vector<std::string>, subjects,
    std::vector<std::string>({"colyseus", "udp_rollback", "udp", "websocket", "grpc", "bare_grpc",
                              "udp_floor"}),
    "What to measure. There are also udp_beside_grpc, websocket_rollback, grpc_rollback and no_clients");
ABSL_FLAG(
    std::vector<std::string>, matches, std::vector<std::string>({"20", "full"}),
    "How many arenas: a number, `full` for as many as keep the core busy, or `most` to search for the most "
    "that have 99% of their ticks on time");
ABSL_FLAG(std::vector<std::string>, crowds, std::vector<std::string>({"1"}),
          "How many crowds, as in --matches");
ABSL_FLAG(double, seconds, 3, "How long each trial is measured");
ABSL_FLAG(std::string, server, "examples/arena/arena", "The arena's command, to measure another build of it");
ABSL_FLAG(std::string, serve, "", "For the benchmark's own use: be this baseline's server");

namespace tactus::bench {
namespace {

// A core counts as full from here on. With more, a server starts to skip updates, and does less for a tick.
constexpr double kFullCore = 0.75;
constexpr double kAimedCore = 0.87;
constexpr int kMaxTrials = 10;
// A search ends once the most that held is this close to the fewest that did not.
constexpr double kPrecision = 1.04;
// HTTP/2's frame and gRPC's prefix.
constexpr size_t kGrpcFramingBytes = 14;

struct Case {
  MatchSize size;
  SceneSource scene;
  std::vector<std::string> loads;
  // For the servers with no game. A trial of gRPC replaces this estimate with what our server sent.
  size_t update_bytes = 0;
};

Case CaseNamed(const std::string& name) {
  if (name == "arena")
    return {{8, 20}, ReadSceneSource("examples/arena/arena.yaml").value(), absl::GetFlag(FLAGS_matches), 100};
  CHECK_EQ(name, "crowd") << "--cases takes arena and crowd";
  return {{50, 1000},
          FlockSource({.count = 1000, .with_heading = true, .owners = 50}),
          absl::GetFlag(FLAGS_crowds),
          1400};
}

struct SubjectKind {
  std::function<std::unique_ptr<Subject>(const Case&)> start;
  // The subject that its cost is compared with, besides Colyseus.
  std::string baseline;
  bool has_players = true;
};

auto Ours(Route route, ClientMode mode) {
  return [route, mode](const Case& match) {
    return std::make_unique<TactusServer>(absl::GetFlag(FLAGS_server), match.scene, route, mode);
  };
}

SubjectKind SubjectNamed(const std::string& name) {
  const std::map<std::string, SubjectKind> kinds = {
      {"colyseus", {[](const Case& match) { return StartColyseus(match.size); }}},
      {"udp", {Ours(Route::kUdp, ClientMode::kGhost), "udp_floor"}},
      {"udp_beside_grpc", {Ours(Route::kUdpBesideGrpc, ClientMode::kGhost), "udp_floor"}},
      {"udp_rollback", {Ours(Route::kUdp, ClientMode::kRollback), "udp_floor"}},
      {"websocket", {Ours(Route::kWebSocket, ClientMode::kGhost)}},
      {"websocket_rollback", {Ours(Route::kWebSocket, ClientMode::kRollback)}},
      {"grpc", {Ours(Route::kGrpc, ClientMode::kGhost), "bare_grpc"}},
      {"grpc_rollback", {Ours(Route::kGrpc, ClientMode::kRollback)}},
      {"no_clients", {.start = Ours(Route::kGrpc, ClientMode::kGhost), .has_players = false}},
      {"bare_grpc", {[](const Case& match) { return StartBareGrpc(match.update_bytes); }}},
      {"udp_floor", {[](const Case& match) { return StartUdpFloor(match.update_bytes); }}},
  };
  CHECK(kinds.contains(name)) << "--subjects has no " << name << "; see --helpfull";
  return kinds.at(name);
}

std::string Cell(std::optional<double> value, double scale = 1) {
  return value ? absl::StrFormat("%.1f", *value * scale) : "-";
}

Trial TryAndPrint(Load& load, int matches) {
  const Trial trial =
      load.Try(matches, std::chrono::milliseconds(static_cast<int>(absl::GetFlag(FLAGS_seconds) * 1000)));
  absl::PrintF("%8d %8s %6.1f%% %7.1f%% %5.0f%% %6.0f%% %8.1f %8s %9.0f\n", trial.matches,
               Cell(trial.on_time, 100), trial.ticks * 100, trial.updates * 100, trial.core * 100,
               trial.others * 100, trial.cpu_us, Cell(trial.step_us), trial.kb_per_match);
  std::fflush(stdout);
  return trial;
}

// Scales the number of matches by how busy the core was, whoever kept it so.
int Scaled(const Trial& trial, double least_growth) {
  const double growth = std::clamp(kAimedCore / (trial.core + trial.others), least_growth, 4.0);
  return std::max(static_cast<int>(trial.matches * growth), trial.matches + 1);
}

// The first trial that fills the core, or the last that keeps up.
Trial FillCore(Load& load, Trial trial) {
  for (int i = 0; i < kMaxTrials && trial.core + trial.others < kFullCore; ++i) {
    Trial next = TryAndPrint(load, Scaled(trial, 1.05));
    if (!next.kept_up()) next = TryAndPrint(load, (trial.matches + next.matches + 1) / 2);
    if (!next.kept_up()) break;
    trial = next;
  }
  return trial;
}

// It goes by how busy the core is until a trial fails, and then by halves.
Trial FindMost(Load& load, Trial held) {
  std::optional<int> too_many;
  for (int i = 0; i < kMaxTrials && (!too_many || *too_many > held.matches * kPrecision + 1); ++i) {
    const int matches = too_many ? (held.matches + *too_many) / 2 : Scaled(held, 1.12);
    Trial trial = TryAndPrint(load, matches);
    // One hiccup of the machine would otherwise cap the search.
    if (!trial.held() && trial.core < kFullCore) trial = TryAndPrint(load, matches);
    if (trial.held()) {
      held = trial;
    } else {
      too_many = matches;
    }
  }
  return held;
}

// By the load, and then by the subject.
using Results = std::map<std::string, std::map<std::string, Trial>>;

void Measure(const std::string& subject, const Case& match, Results& results) {
  const SubjectKind kind = SubjectNamed(subject);
  Load load(kind.start(match), kind.has_players ? match.size.players : 0);
  absl::PrintF("\n%s\n MATCHES ON-TIME%%   TICKS  UPDATES   CORE  OTHERS   CPU-US  STEP-US  KB/MATCH\n",
               subject);
  std::optional<Trial> last;
  for (const std::string& name : match.loads) {
    if (int matches = 0; absl::SimpleAtoi(name, &matches) && matches > 0) {
      last = TryAndPrint(load, matches);
    } else {
      CHECK(name == "full" || name == "most") << "a number of matches cannot be " << name;
      // A few hundred entities are far from filling any core.
      if (!last || !last->kept_up() || (name == "most" && !last->held()))
        last = TryAndPrint(load, std::max(400 / match.size.entities, 1));
      last = name == "full" ? FillCore(load, *last) : FindMost(load, *last);
    }
    results[name][subject] = *last;
  }
}

void PrintSummary(const std::string& title, const std::map<std::string, Trial>& trials) {
  absl::PrintF("\n%-24s MATCHES   CPU-US  KB/MATCH  KB/S/CLIENT\n", title);
  for (const std::string& subject : absl::GetFlag(FLAGS_subjects)) {
    const Trial& trial = trials.at(subject);
    absl::PrintF("%-24s %7d %8.1f %9.0f %12.1f", subject, trial.matches, trial.cpu_us, trial.kb_per_match,
                 trial.bytes_per_tick * kTickRate / 1000);
    for (const std::string& baseline : {std::string("colyseus"), SubjectNamed(subject).baseline}) {
      if (baseline != subject && trials.contains(baseline))
        absl::PrintF("  %.2fx the CPU of %s", trial.cpu_us / trials.at(baseline).cpu_us, baseline);
    }
    absl::PrintF("%s\n", trial.kept_up() ? "" : "  (it fell behind)");
  }
}

void Run(const std::string& name) {
  Case match = CaseNamed(name);
  absl::PrintF("\n== %s: %d players, %d entities\n", name, match.size.players, match.size.entities);
  Results results;
  for (const std::string& subject : absl::GetFlag(FLAGS_subjects)) {
    Measure(subject, match, results);
    if (subject == "grpc")
      match.update_bytes =
          static_cast<size_t>(results.at(match.loads.front()).at(subject).bytes_per_tick) - kGrpcFramingBytes;
  }
  for (const std::string& load : match.loads)
    PrintSummary(absl::StrFormat("%s, %s", name, load), results.at(load));
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  if (const std::string name = absl::GetFlag(FLAGS_serve); !name.empty()) tactus::bench::ServeBaseline(name);
  for (const std::string& name : absl::GetFlag(FLAGS_cases)) tactus::bench::Run(name);
}
