#include <csignal>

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

namespace tactus::cli {
namespace {

using std::chrono::seconds;

constexpr auto kSignalPoll = std::chrono::milliseconds(20);

absl::Status Announce(const Invocation& call, const Server& server, const ServerOptions& options,
                      bool json_log, std::string_view demo) {
  const bool has_metrics = !server.metrics_address().empty();
  const std::string data = options.store_url.empty() ? options.data_folder : "PostgreSQL";
  LOG(INFO) << "ready at " << server.address() << ", with its worlds in " << data;
  const Json json = {{"address", server.address()},
                     {"web", server.web_url().empty() ? Json() : Json(server.web_url())},
                     {"metrics", has_metrics ? Json(server.metrics_address()) : Json()},
                     {"data", data}};
  // A container's log has both streams.
  if (json_log) return call.out.WriteLine(JsonLine(json));
  return call.Print(
      json, absl::StrCat("gRPC:     ", server.address(), "\n",  //
                         server.web_url().empty() ? "" : "Console:  " + server.web_url() + "\n",
                         has_metrics ? "Metrics:  http://" + server.metrics_address() + "/metrics\n" : "",
                         "Data:     ", Printable(data), "\n", demo, "Ctrl-C stops the server.\n"));
}

absl::Status ServeUntil(const StopSignal& stop, const Invocation& call, const ServeFlags& flags,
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
  if (flags.demo) {
    ASSIGN_OR_RETURN(demo, HostDemo(call, *server));
  }
  RETURN_IF_ERROR(Announce(call, *server, options, flags.log_format == "json", demo));
  stop.asked.wait();
  server->Drain();
  LOG_IF(INFO, flags.drain_seconds > 0)
      << "no longer ready; serving for " << flags.drain_seconds << " s more";
  stop.drained.wait();
  LOG(INFO) << "stopping";
  return server->Shutdown();
}

absl::Status Serve(const Invocation& call, const ServeFlags& flags) {
  ASSIGN_OR_RETURN(const ServerOptions options, ReadServerOptions(flags, call.sources));
  const StopSignal stop = AwaitStopSignal(seconds(flags.drain_seconds), seconds(flags.shutdown_seconds));
  // So that a limit on the size of files is an error of the store, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  const bool json_log = flags.log_format == "json";
  StartServerLog(json_log, flags.log_level);
  for (const std::string& warning : call.warnings) LOG(WARNING) << warning;
  absl::Status status = ServeUntil(stop, call, flags, options);
  LOG_IF(INFO, status.ok()) << "stopped";
  if (status.ok() || !json_log || IsUsageError(status)) return status;
  LOG(ERROR) << absl::StatusCodeToString(status.code()) << ": " << status.message();
  return AlreadyReported();
}

}  // namespace

std::vector<Subcommand> ServeCommands() {
  return {{"serve", "", "Host worlds behind the gRPC API", Serve,
           "SIGINT or SIGTERM stores every world and stops. The next start brings them back, after a\n"
           "crash too. With --store, the other servers take them over.\n"}};
}

}  // namespace tactus::cli
