// Runs the whole system under simulated faults. docs/testing.md explains it.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string_view>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/log/check.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "services/host/write_batch.h"
#include "tests/chaos/games.h"
#include "tests/chaos/machine/kernel.h"
#include "tests/chaos/run.h"
#include "tests/chaos/tally.h"

ABSL_FLAG(uint64_t, seed, 1, "The seed of the first run. Each later run takes the next");
ABSL_FLAG(uint64_t, runs, 1, "How many runs to make");
ABSL_FLAG(uint64_t, max_failures, 10, "Stop after this many runs have failed");
ABSL_FLAG(bool, trace, false, "Print the plan, the faults, the calls and the servers' logs");

namespace tactus::chaos {
namespace {

// A run takes well under a second.
constexpr rlim_t kMostCpuSeconds = 120;

class TraceSink final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    if (!KernelIsRunning()) return;
    const std::string_view line = entry.text_message();
    Trace(line);
    if (line.ends_with("it is no longer this server's")) Count("worlds found to be lost");
    if (absl::StrContains(line, "the world was recovered")) Count("worlds recovered");
    if (absl::StrContains(line, "--max-tick-ms")) Count("worlds failed by the watchdog");
    if (absl::StrContains(line, "short of memory")) Count("worlds failed for memory");
    if (absl::StrContains(line, "it was taken up")) Count("worlds handed over");
  }
};

// In a process of its own, since a run leaves killed servers behind.
bool Passes(uint64_t seed) {
  const pid_t child = fork();
  CHECK_GE(child, 0);
  if (child == 0) {
    const rlimit cpu{kMostCpuSeconds, kMostCpuSeconds};
    setrlimit(RLIMIT_CPU, &cpu);
    Run(seed);
    _exit(0);
  }
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  if (WIFSIGNALED(status)) absl::FPrintF(stderr, "FAILED: it died of signal %d\n", WTERMSIG(status));
  return status == 0;
}

int Main() {
  static TraceSink sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverity::kFatal);
  absl::AddLogSink(&sink);
  SetTracing(absl::GetFlag(FLAGS_trace));
  ShareTally();
  PrepareGames();
  KeepPerThread(reinterpret_cast<void**>(&WriteBatch::Current()));
  uint64_t runs = 0;
  uint64_t failures = 0;
  for (; runs < absl::GetFlag(FLAGS_runs) && failures < absl::GetFlag(FLAGS_max_failures); ++runs) {
    const uint64_t seed = absl::GetFlag(FLAGS_seed) + runs;
    if (Passes(seed)) continue;
    ++failures;
    absl::FPrintF(stderr, "  To repeat it: tools/bazel run //tests/chaos -- --seed %d --trace\n", seed);
  }
  PrintTally();
  absl::PrintF("%d runs passed, %d failed\n", runs - failures, failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tactus::chaos

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  return tactus::chaos::Main();
}
