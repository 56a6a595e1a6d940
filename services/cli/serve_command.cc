#include <pthread.h>

#include <array>
#include <csignal>

#include "absl/log/globals.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/demo_scene.h"
#include "services/cli/escape.h"
#include "services/cli/shared_flags.h"
#include "services/rpc/server.h"

ABSL_FLAG(bool, demo, false, "Host a flock of 10,000 as the world 'flock'");
ABSL_FLAG(std::string, listen, tactus::ServerOptions().listen,
          "Where to serve gRPC; port 0 takes a free one");
ABSL_FLAG(std::string, metrics, tactus::ServerOptions().metrics, "Where to serve /metrics, or 'off'");
ABSL_FLAG(std::string, data, "./tactus-data", "The folder for worlds and saves");
ABSL_FLAG(int64_t, workers, 0, "Threads that tick worlds; 0 is one for each core");
ABSL_FLAG(bool, check_serializers, false, "Compare the game's ghost serializers with the generic path");
ABSL_FLAG(int64_t, max_worlds, tactus::Limits().max_worlds, "Worlds on this server");
ABSL_FLAG(int64_t, max_streams, tactus::Limits().max_streams, "Open streams of players and watchers");
ABSL_FLAG(int64_t, max_request_bytes, tactus::Limits().max_request_bytes, "The size of one request");
ABSL_FLAG(int64_t, max_step_ticks, tactus::Limits().max_step_ticks, "Ticks in one StepWorld call");
ABSL_FLAG(int64_t, max_queued_calls, tactus::Limits().max_queued_calls, "Calls that wait for one world");
ABSL_FLAG(int64_t, max_saves_per_world, tactus::Limits().max_saves_per_world, "Saves of one world");
ABSL_FLAG(int64_t, max_log_entries, tactus::Limits().max_log_entries, "Admin log entries kept for one world");

namespace tactus::cli {
namespace {

struct LimitFlag {
  std::string_view name;
  const absl::Flag<int64_t>* flag;
  int32_t Limits::* limit;
};

constexpr std::array<LimitFlag, 7> kLimitFlags = {{
    {"max-worlds", &FLAGS_max_worlds, &Limits::max_worlds},
    {"max-streams", &FLAGS_max_streams, &Limits::max_streams},
    {"max-request-bytes", &FLAGS_max_request_bytes, &Limits::max_request_bytes},
    {"max-step-ticks", &FLAGS_max_step_ticks, &Limits::max_step_ticks},
    {"max-queued-calls", &FLAGS_max_queued_calls, &Limits::max_queued_calls},
    {"max-saves-per-world", &FLAGS_max_saves_per_world, &Limits::max_saves_per_world},
    {"max-log-entries", &FLAGS_max_log_entries, &Limits::max_log_entries},
}};

absl::StatusOr<ServerOptions> ReadOptions() {
  ServerOptions options = {.listen = absl::GetFlag(FLAGS_listen),
                           .metrics = absl::GetFlag(FLAGS_metrics),
                           .data_folder = absl::GetFlag(FLAGS_data),
                           .simd = WantsSimd(),
                           .check_serializers = absl::GetFlag(FLAGS_check_serializers)};
  RETURN_IF_ERROR(HostOf("--listen", options.listen).status());
  if (options.metrics == "off") {
    options.metrics.clear();
  } else {
    RETURN_IF_ERROR(HostOf("--metrics", options.metrics).status());
  }
  RETURN_IF_ERROR(CheckRange("--workers", absl::GetFlag(FLAGS_workers), 0, kMaxThreads));
  options.worker_threads = static_cast<int>(absl::GetFlag(FLAGS_workers));
  for (const auto& [name, flag, limit] : kLimitFlags) {
    RETURN_IF_ERROR(CheckRange(absl::StrCat("--", name), absl::GetFlag(*flag), 1, INT32_MAX));
    options.limits.*limit = static_cast<int32_t>(absl::GetFlag(*flag));
  }
  return options;
}

// Call before any thread starts, so that all of them inherit it. The signals stay blocked to the
// end: a second one, as `timeout` sends, must not cut short the storing of worlds.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

std::string WhatToTry(const Invocation& call, const Server& server) {
  const std::string server_flag = server.address() == kDefaultAddress ? "" : " --server " + server.address();
  std::string text = "\nThe world 'flock' is here. In another terminal, try:\n";
  for (const std::string_view command :
       {"world get flock", "watch flock --count 5", "entity list flock --limit 5",
        "marker select flock --player 1 --entity 1", "marker list flock"}) {
    absl::StrAppend(&text, "  ", Printable(call.program), " ", command, server_flag, "\n");
  }
  return absl::StrCat(text, "  ", Printable(call.program), " --help\n\n");
}

absl::Status Announce(const Invocation& call, const Server& server, const ServerOptions& options) {
  const bool has_metrics = !server.metrics_address().empty();
  return call.Print(
      Json::Object({{"address", server.address()},
                    {"metrics", has_metrics ? Json(server.metrics_address()) : Json()},
                    {"data", options.data_folder}}),
      absl::StrCat("gRPC:     ", server.address(), "\n",  //
                   has_metrics ? "Metrics:  http://" + server.metrics_address() + "/metrics\n" : "",
                   "Data:     ", Printable(options.data_folder), "\n",
                   absl::GetFlag(FLAGS_demo) ? WhatToTry(call, server) : "", "Ctrl-C stops the server.\n"));
}

absl::Status Serve(const Invocation& call) {
  ASSIGN_OR_RETURN(const ServerOptions options, ReadOptions());
  const sigset_t stop_signals = BlockStopSignals();
  absl::SetStderrThreshold(absl::LogSeverity::kInfo);
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(call.game, options));
  if (absl::GetFlag(FLAGS_demo)) {
    RETURN_IF_ERROR(server->EnsureWorld("flock", {.scene = {"flock.yaml", std::string(DemoScene())}}));
  }
  RETURN_IF_ERROR(Announce(call, *server, options));
  int received = 0;
  sigwait(&stop_signals, &received);
  return server->Shutdown();
}

}  // namespace

std::vector<Subcommand> ServeCommands() {
  std::vector<Option> options = {
      {"demo"},    {"listen", "HOST:PORT"}, {"metrics", "HOST:PORT"}, {"data", "DIR"}, {"workers", "N"},
      kSimdOption, {"check-serializers"}};
  for (const LimitFlag& limit : kLimitFlags) options.push_back({limit.name, "N"});
  return {{"serve", "", "Host worlds behind the gRPC API", options, Serve,
           "SIGINT or SIGTERM stores every world and stops. The next start brings them back.\n"}};
}

}  // namespace tactus::cli
