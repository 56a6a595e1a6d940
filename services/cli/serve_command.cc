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

constexpr std::string_view kDefaultDataFolder = "./tactus-data";

ABSL_FLAG(bool, demo, false, "Host a flock of 10,000 as the world 'flock'");
ABSL_FLAG(std::string, listen, tactus::ServerOptions().listen,
          "Where to serve gRPC; port 0 takes a free one");
ABSL_FLAG(std::string, metrics, tactus::ServerOptions().metrics, "Where to serve /metrics, or 'off'");
ABSL_FLAG(std::string, data, std::string(kDefaultDataFolder), "The folder for worlds and saves");
ABSL_FLAG(std::string, store, "", "A PostgreSQL database to use in its place, which servers can share");
ABSL_FLAG(std::string, advertise, "", "Where other servers send this one's clients; by default, --listen");
ABSL_FLAG(int64_t, max_lag_ms, tactus::DurabilityOptions().max_lag.count(),
          "How far inputs can be from durable before worlds wait");
ABSL_FLAG(int64_t, checkpoint_seconds, tactus::DurabilityOptions().checkpoint_interval.count() / 1000,
          "A world's time between checkpoints");
ABSL_FLAG(int64_t, retain_seconds, tactus::DurabilityOptions().retention.count() / 1000,
          "How much of a world's past can be forked or replayed");
ABSL_FLAG(int64_t, retain_mib, tactus::DurabilityOptions().retention_bytes >> 20,
          "The most that one world's past can take");
ABSL_FLAG(int64_t, lease_ms, tactus::DurabilityOptions().lease.count(),
          "How long a server can be silent before others take its worlds");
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

absl::StatusOr<int64_t> ReadInRange(std::string_view name, const absl::Flag<int64_t>& flag, int64_t least,
                                    int64_t most) {
  RETURN_IF_ERROR(CheckRange(name, absl::GetFlag(flag), least, most));
  return absl::GetFlag(flag);
}

absl::Status ReadStoreOptions(ServerOptions& options) {
  const std::string& url = options.store_url = absl::GetFlag(FLAGS_store);
  // It is not quoted, since it can hold a password.
  if (!url.empty() && !url.starts_with("postgres://") && !url.starts_with("postgresql://"))
    return UsageError("--store takes a URL that starts with postgres://");
  if (!url.empty() && options.data_folder != kDefaultDataFolder)
    return UsageError("give --data or --store, not both");
  options.advertise = absl::GetFlag(FLAGS_advertise);
  if (!options.advertise.empty()) RETURN_IF_ERROR(HostOf("--advertise", options.advertise).status());
  ASSIGN_OR_RETURN(const int64_t lag, ReadInRange("--max-lag-ms", FLAGS_max_lag_ms, 1, 60'000));
  ASSIGN_OR_RETURN(const int64_t interval,
                   ReadInRange("--checkpoint-seconds", FLAGS_checkpoint_seconds, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int64_t retention,
                   ReadInRange("--retain-seconds", FLAGS_retain_seconds, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int64_t mib, ReadInRange("--retain-mib", FLAGS_retain_mib, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const int64_t lease, ReadInRange("--lease-ms", FLAGS_lease_ms, 500, 3'600'000));
  options.durability = {.max_lag = std::chrono::milliseconds(lag),
                        .checkpoint_interval = std::chrono::seconds(interval),
                        .retention = std::chrono::seconds(retention),
                        .retention_bytes = mib << 20,
                        .lease = std::chrono::milliseconds(lease)};
  return absl::OkStatus();
}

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
  RETURN_IF_ERROR(ReadStoreOptions(options));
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
  const std::string data = options.store_url.empty() ? options.data_folder : "PostgreSQL";
  return call.Print(
      Json::Object({{"address", server.address()},
                    {"metrics", has_metrics ? Json(server.metrics_address()) : Json()},
                    {"data", data}}),
      absl::StrCat("gRPC:     ", server.address(), "\n",  //
                   has_metrics ? "Metrics:  http://" + server.metrics_address() + "/metrics\n" : "",
                   "Data:     ", Printable(data), "\n",
                   absl::GetFlag(FLAGS_demo) ? WhatToTry(call, server) : "", "Ctrl-C stops the server.\n"));
}

absl::Status Serve(const Invocation& call) {
  ASSIGN_OR_RETURN(const ServerOptions options, ReadOptions());
  const sigset_t stop_signals = BlockStopSignals();
  // So that a limit on the size of files is an error of the store, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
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
  std::vector<Option> options = {{"demo"},
                                 {"listen", "HOST:PORT"},
                                 {"metrics", "HOST:PORT"},
                                 {"data", "DIR"},
                                 {"store", "postgres://..."},
                                 {"advertise", "HOST:PORT"},
                                 {"max-lag-ms", "N"},
                                 {"checkpoint-seconds", "N"},
                                 {"retain-seconds", "N"},
                                 {"retain-mib", "N"},
                                 {"lease-ms", "N"},
                                 {"workers", "N"},
                                 kSimdOption,
                                 {"check-serializers"}};
  for (const LimitFlag& limit : kLimitFlags) options.push_back({limit.name, "N"});
  return {{"serve", "", "Host worlds behind the gRPC API", options, Serve,
           "SIGINT or SIGTERM stores every world and stops. The next start brings them back, after a\n"
           "crash too. With --store, the other servers take them over.\n"}};
}

}  // namespace tactus::cli
