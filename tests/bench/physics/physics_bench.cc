// What a step and a rollback of 2D rigid bodies cost, and how stable they are, in each engine on the same
// scenes.
//
//   physics_bench --scenes=pyramid210,bin200 --engines=box2d24,rapier --peer=NAME=COMMAND
//
// Engines step at 60 Hz on one thread, with no sleeping. They take turns on one core, so that a busy machine
// slows all alike. A peer that cannot start is reported and left out. peer.h says what a COMMAND must do.
//
// Times are microseconds of CPU. RATIO is an engine's median over that of the first engine that has one, so
// above 1 is slower. A ROLLBACK is one restore, and then 8 steps with a save after each. EXACT says whether
// it ends in the same poses as the steps that it repeats. BYTES is the size of a saved state, and /BODY that
// for a dynamic body.
//
// Stability is measured after the timed steps, in millimeters; stability.h defines the figures. JITTER is the
// root mean square of the bodies' speeds over the next half second, in millimeters a second.
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/check.h"
#include "absl/strings/str_format.h"
#include "tests/bench/physics/peer.h"
#include "tests/bench/physics/scenes.h"
#include "tests/bench/physics/stability.h"
#include "tests/bench/physics/tactus_engine.h"
#include "tests/bench/physics/timed_engine.h"

ABSL_FLAG(std::vector<std::string>, scenes,
          std::vector<std::string>({"pyramid210", "pyramid5050", "bin200", "bin2000", "mixed1000"}),
          "The scenes to run");
ABSL_FLAG(std::vector<std::string>, engines, {},
          "The engines to run, in order. By default, the built-in ones and then those of --peer");
ABSL_FLAG(std::vector<std::string>, peer, {}, "More engines, each as NAME=COMMAND, with commas between them");
ABSL_FLAG(int, warm_up, 120, "Steps before the timed ones");
ABSL_FLAG(int, steps, 480, "Timed steps");
ABSL_FLAG(int, rollbacks, 15, "Timed rollbacks");

namespace tactus::bench {
namespace {

struct EngineKind {
  std::string name;
  // Returns null if the engine is not on this machine.
  std::function<std::unique_ptr<TimedEngine>()> start;
};

EngineKind PeerKind(const std::string& name, const std::string& command) {
  return {name, [command] { return StartPeer(command); }};
}

// An engine in this process is listed as {name, [] { return WithTimer(MakeEngine()); }}.
std::vector<EngineKind> BuiltInEngines() {
  return {
      {"tactus", [] { return WithTimer(MakeTactusEngine()); }},
      {"tactus_plain", [] { return WithTimer(MakeTactusEngine({.simd = false})); }},
      PeerKind("box2d24", "tests/bench/physics/run_box2d24.sh"),
      PeerKind("rapier", "tests/bench/physics/run_rapier.sh"),
  };
}

// One engine's run of one scene.
struct Entrant {
  std::string name;
  std::unique_ptr<TimedEngine> engine;
  std::vector<double> steps;
  // After the timed steps.
  std::vector<Pose> poses;
  double jitter = 0;
  size_t saved_bytes = 0;
  std::vector<double> rollbacks;
  bool rollback_is_exact = false;
};

template <class Named>
std::vector<Named> Choose(const std::vector<Named>& all, const std::vector<std::string>& names) {
  std::vector<Named> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Named::name);
    QCHECK(found != all.end()) << "there is no scene or engine named " << name;
    chosen.push_back(*found);
  }
  return names.empty() ? all : chosen;
}

std::vector<EngineKind> ChosenEngines() {
  std::vector<EngineKind> all = BuiltInEngines();
  for (const std::string& peer : absl::GetFlag(FLAGS_peer)) {
    const size_t equals = peer.find('=');
    QCHECK(equals != std::string::npos) << "--peer takes NAME=COMMAND, not " << peer;
    all.push_back(PeerKind(peer.substr(0, equals), peer.substr(equals + 1)));
  }
  return Choose(all, absl::GetFlag(FLAGS_engines));
}

void RaceSteps(std::vector<Entrant>& entrants) {
  // Enough that the few steps which refill the caches do not move the median.
  constexpr int kStepsInTurn = 20;
  for (Entrant& entrant : entrants) entrant.engine->TimeSteps(absl::GetFlag(FLAGS_warm_up));
  for (int left = absl::GetFlag(FLAGS_steps); left > 0; left -= kStepsInTurn) {
    for (Entrant& entrant : entrants) {
      for (const double time : entrant.engine->TimeSteps(std::min(left, kStepsInTurn)))
        entrant.steps.push_back(time);
    }
  }
}

void MeasureStability(const BenchScene& scene, Entrant& entrant) {
  constexpr int kSteps = kStepsPerSecond / 2;
  entrant.poses = entrant.engine->Poses();
  std::vector<Pose> before = entrant.poses;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    entrant.engine->TimeSteps(1);
    std::vector<Pose> after = entrant.engine->Poses();
    sum += MeanSquaredMove(scene, before, after);
    before = std::move(after);
  }
  entrant.jitter = std::sqrt(sum / kSteps) * kStepsPerSecond;
}

void RaceRollbacks(std::vector<Entrant>& entrants) {
  for (Entrant& entrant : entrants) {
    entrant.saved_bytes = entrant.engine->Save();
    if (entrant.saved_bytes == 0) continue;
    entrant.engine->TimeSteps(kRollbackTicks);
    const std::vector<Pose> expected = entrant.engine->Poses();
    entrant.engine->TimeRollback();  // The first one allocates the slots, so its time is dropped.
    entrant.rollback_is_exact = entrant.engine->Poses() == expected;
  }
  for (int i = 0; i < absl::GetFlag(FLAGS_rollbacks); ++i) {
    for (Entrant& entrant : entrants) {
      if (entrant.saved_bytes > 0) entrant.rollbacks.push_back(entrant.engine->TimeRollback());
    }
  }
}

double Median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void PrintTimes(const BenchScene& scene, const std::vector<Entrant>& entrants) {
  const size_t bodies = std::ranges::count(scene.bodies, true, &SceneBody::dynamic);
  double first_rollback = 0;
  absl::PrintF("\n%-12s    MEDIAN      MEAN  RATIO   ROLLBACK  RATIO  EXACT     BYTES  /BODY\n", scene.name);
  for (const Entrant& entrant : entrants) {
    const double step = Median(entrant.steps);
    const double mean = std::reduce(entrant.steps.begin(), entrant.steps.end()) / entrant.steps.size();
    absl::PrintF("  %-10s %9.1f %9.1f %6.2f", entrant.name, step, mean,
                 step / Median(entrants.front().steps));
    if (!entrant.rollbacks.empty()) {
      const double rollback = Median(entrant.rollbacks);
      if (first_rollback == 0) first_rollback = rollback;
      absl::PrintF(" %10.0f %6.2f %6s %9d %6d", rollback, rollback / first_rollback,
                   entrant.rollback_is_exact ? "yes" : "no", entrant.saved_bytes,
                   entrant.saved_bytes / bodies);
    }
    absl::PrintF("\n");
  }
}

void PrintStability(const BenchScene& scene, const std::vector<Entrant>& entrants) {
  const bool pyramid = scene.kind == SceneKind::kPyramid;
  absl::PrintF("%12s   OVERLAP    JITTER  ESCAPED%s\n", "", pyramid ? "     SANK    DRIFT" : "");
  for (const Entrant& entrant : entrants) {
    absl::PrintF("  %-10s %9.1f %9.2f %8d", entrant.name, 1000 * DeepestOverlap(scene, entrant.poses),
                 1000 * entrant.jitter, CountEscaped(scene, entrant.poses));
    if (pyramid)
      absl::PrintF(" %8.1f %8.1f", 1000 * TopSinking(scene, entrant.poses),
                   1000 * GreatestDrift(scene, entrant.poses));
    absl::PrintF("\n");
  }
}

// Removes from `kinds` those that do not start, so that each is reported once.
std::vector<Entrant> StartEntrants(const BenchScene& scene, std::vector<EngineKind>& kinds) {
  std::vector<Entrant> entrants;
  for (auto kind = kinds.begin(); kind != kinds.end();) {
    if (std::unique_ptr<TimedEngine> engine = kind->start()) {
      engine->Build(scene);
      entrants.push_back({.name = kind->name, .engine = std::move(engine)});
      ++kind;
    } else {
      absl::FPrintF(stderr, "%s did not start, and is left out.\n", kind->name);
      kind = kinds.erase(kind);
    }
  }
  return entrants;
}

// Cores differ in what shares them, by enough to spoil a ratio. Peers inherit this one.
void StayOnThisCore() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  PCHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
}

void RunScenes() {
  QCHECK(absl::GetFlag(FLAGS_steps) > 0) << "--steps must be positive";
  QCHECK(absl::GetFlag(FLAGS_warm_up) >= 0) << "--warm_up cannot be negative";
  StayOnThisCore();
  std::vector<EngineKind> kinds = ChosenEngines();
  for (const BenchScene& scene : Choose(BenchScenes(), absl::GetFlag(FLAGS_scenes))) {
    std::vector<Entrant> entrants = StartEntrants(scene, kinds);
    QCHECK(!entrants.empty()) << "no engine started";
    RaceSteps(entrants);
    for (Entrant& entrant : entrants) MeasureStability(scene, entrant);
    RaceRollbacks(entrants);
    PrintTimes(scene, entrants);
    PrintStability(scene, entrants);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  tactus::bench::RunScenes();
}
