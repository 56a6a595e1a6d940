#include <sys/resource.h>

#include <csignal>

#include "absl/flags/flag.h"
#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/serve_flags.h"
#include "services/cli/server_log.h"
#include "services/cli/stop_signal.h"
#include "services/cli/web/demo.h"
#include "services/server/server.h"
#include "services/telemetry/version.h"

ABSL_FLAG(bool, demo, false, "Host example worlds");
ABSL_FLAG(int64_t, drain_seconds, 0, "How long to go on serving, not ready, after SIGTERM");
ABSL_FLAG(int64_t, shutdown_seconds, 20, "How long it then has to store its worlds and exit");

namespace tactus::cli {
namespace {

using std::chrono::seconds;

constexpr int64_t kMaxStopSeconds = 86'400;
constexpr auto kSignalPoll = std::chrono::milliseconds(20);

void PrepareToServe() {
  // So that a limit on the size of files is an error of the store, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  // Each client takes a descriptor, and the soft limit is often 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  StartServerLog();
}

absl::Status Announce(const Invocation& call, const Server& server, const ServerOptions& options,
                      std::string_view demo) {
  const bool has_metrics = !server.metrics_address().empty();
  const std::string data = options.store_url.empty() ? options.data_folder : "PostgreSQL";
  LOG(INFO) << "ready at " << server.address() << ", with its worlds in " << data;
  const Json json = Json::Object({{"address", server.address()},
                                  {"web", server.web_url().empty() ? Json() : Json(server.web_url())},
                                  {"metrics", has_metrics ? Json(server.metrics_address()) : Json()},
                                  {"data", data}});
  // A container's log has both streams.
  if (WantsJsonLog()) return call.out.WriteLine(json.text());
  return call.Print(
      json, absl::StrCat("gRPC:     ", server.address(), "\n",  //
                         server.web_url().empty() ? "" : "Console:  " + server.web_url() + "\n",
                         has_metrics ? "Metrics:  http://" + server.metrics_address() + "/metrics\n" : "",
                         "Data:     ", Printable(data), "\n", demo, "Ctrl-C stops the server.\n"));
}

absl::Status ServeUntil(const StopSignal& stop, seconds drain, const Invocation& call,
                        const ServerOptions& options) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Open(call.game, options));
  LOG(INFO) << "tactus " << kVersion << " (game " << call.game->name() << " " << call.game->version()
            << ") is listening at " << server->address()
            << (server->metrics_address().empty() ? "" : ", with metrics at " + server->metrics_address());
  while (!server->AwaitRecovery(kSignalPoll)) {
    if (stop.asked.wait_for(seconds(0)) != std::future_status::ready) continue;
    LOG(INFO) << "stopping before every world is back";
    return server->Shutdown();
  }
  std::string demo;
  if (absl::GetFlag(FLAGS_demo)) {
    ASSIGN_OR_RETURN(demo, HostDemo(call, *server));
  }
  RETURN_IF_ERROR(Announce(call, *server, options, demo));
  stop.asked.wait();
  server->Drain();
  LOG_IF(INFO, drain.count() > 0) << "no longer ready; serving for " << drain.count() << " s more";
  stop.drained.wait();
  LOG(INFO) << "stopping";
  return server->Shutdown();
}

absl::Status Serve(const Invocation& call) {
  ASSIGN_OR_RETURN(const ServerOptions options, ReadServerFlags(call));
  const seconds drain(absl::GetFlag(FLAGS_drain_seconds));
  const seconds shutdown(absl::GetFlag(FLAGS_shutdown_seconds));
  RETURN_IF_ERROR(CheckRange("--drain-seconds", drain.count(), 0, kMaxStopSeconds));
  RETURN_IF_ERROR(CheckRange("--shutdown-seconds", shutdown.count(), 1, kMaxStopSeconds));
  const StopSignal stop = AwaitStopSignal(drain, shutdown);
  PrepareToServe();
  for (const std::string& warning : call.warnings) LOG(WARNING) << warning;
  absl::Status status = ServeUntil(stop, drain, call, options);
  LOG_IF(INFO, status.ok()) << "stopped";
  if (status.ok() || !WantsJsonLog() || IsUsageError(status)) return status;
  LOG(ERROR) << absl::StatusCodeToString(status.code()) << ": " << status.message();
  return AlreadyReported();
}

}  // namespace

std::vector<Subcommand> ServeCommands() {
  std::vector<Option> options = {{"demo"}};
  for (const auto& more : {ServerFlags(), LogFlags(), {{"drain-seconds", "N"}, {"shutdown-seconds", "N"}}})
    options.insert(options.end(), more.begin(), more.end());
  return {{"serve", "", "Host worlds behind the gRPC API", options, Serve,
           "SIGINT or SIGTERM stores every world and stops. The next start brings them back, after a\n"
           "crash too. With --store, the other servers take them over.\n"}};
}

}  // namespace tactus::cli
