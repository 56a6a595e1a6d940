#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

#include "absl/log/log.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "services/base/status.h"
#include "services/cli/command.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/server_log.h"
#include "services/cli/stop_signal.h"
#include "services/cli/web/demo.h"
#include "services/cli/web/embedded.h"
#include "services/datagrams/udp_target.h"
#include "services/server/server.h"
#include "services/telemetry/version.h"
#include "sim/base/text.h"

namespace tactus::cli {
namespace {

using std::chrono::seconds;

constexpr auto kSignalPoll = std::chrono::milliseconds(20);
constexpr int64_t kMaxStopSeconds = 86'400;

// The flags of `tactus serve`.
struct ServeFlags {
  // Holds the flags that ServerOptions takes as they are typed. ReadServerOptions completes it.
  ServerOptions server = {.data_folder = "./tactus-data", .web = {.listen = "127.0.0.1:7421"}};
  std::string store_password_file;
  bool agones = false;
  int64_t commit_ms = server.durability.commit_interval.count();
  int64_t max_tick_ms = server.limits.max_tick.count();
  int64_t max_lag_ms = server.durability.max_lag.count();
  int64_t checkpoint_seconds = server.durability.checkpoint_interval.count() / 1000;
  int64_t retain_seconds = server.durability.retention.count() / 1000;
  int64_t retain_mib = server.durability.retention_bytes >> 20;
  int64_t lease_ms = server.durability.lease.count();
  int64_t max_memory_mib = 0;
  std::string simd = "on";

  // These are about the process, not the server in it.
  bool demo = false;
  std::string log_format = "text";
  std::string log_level = "info";
  int64_t drain_seconds = 0;
  int64_t shutdown_seconds = 20;

  void Declare(FlagSet& flags);
};

void DeclareWebFlags(WebOptions& web, FlagSet& flags) {
  flags.Add("--web HOST:PORT", &web.listen, "Where to serve the console and browsers, or 'off'");
  flags.Add("--web-hosts NAME,...", &web.allowed_hosts,
            "Names of this server that browsers use, besides localhost");
  flags.Add("--web-origins ORIGIN,...", &web.allowed_origins,
            "Other sites whose pages may call, as in https://game.example");
  flags
      .Add("--max-web-connections N", &web.max_connections,
           "WebSockets and requests in progress on the web port")
      .InRange(1, INT32_MAX);
}

void DeclareAccessFlags(AccessOptions& access, FlagSet& flags) {
  flags.Add("--tls-cert FILE", &access.tls_cert_file, "Serve TLS with this PEM certificate chain");
  flags.Add("--tls-key FILE", &access.tls_key_file, "The PEM private key of that certificate");
  flags.Add("--tls-client-ca FILE", &access.tls_client_ca_file,
            "Take only clients with a certificate from these authorities");
  flags.Add("--token-keys FILE", &access.token_keys_file,
            "Require tokens that are signed with one of these keys");
  flags.Add("--token-audience TEXT", &access.token_audience,
            "The audience of tokens, if it is not \"tactus\"");
  flags.Add("--token-issuer TEXT", &access.token_issuer, "The issuer that tokens must name as their \"iss\"");
  flags.Add("--behind-tls-proxy", &access.behind_tls_proxy,
            "Take tokens in plain text on any address, since a proxy does TLS");
  flags.Add("--insecure", &access.insecure,
            "Serve on any address and through any proxy, even without access control");
}

void AddPositive(FlagSet& flags, std::string_view spelling, FlagSet::Target target, const std::string& help) {
  flags.Add(spelling, target, help).InRange(1, INT32_MAX);
}

void DeclareLimitFlags(Limits& limits, FlagSet& flags) {
  AddPositive(flags, "--max-worlds N", &limits.max_worlds, "Worlds on this server");
  AddPositive(flags, "--max-entities N", &limits.max_entities, "Entities in all worlds");
  AddPositive(flags, "--max-world-entities N", &limits.max_world_entities, "Entities in one world");
  flags
      .Add("--max-input-rate N", &limits.max_input_rate,
           "Messages a second from one client; 0 is 240, and 4 for each tick")
      .InRange(0, Limits::kMostInputRate);
  AddPositive(flags, "--max-streams N", &limits.max_streams, "Open streams of players and watchers");
  AddPositive(flags, "--max-request-bytes N", &limits.max_request_bytes, "The size of one request");
  AddPositive(flags, "--max-step-ticks N", &limits.max_step_ticks, "Ticks in one StepWorld call");
  AddPositive(flags, "--max-queued-calls N", &limits.max_queued_calls, "Calls that wait for one world");
  AddPositive(flags, "--max-saves-per-world N", &limits.max_saves_per_world, "Saves of one world");
  AddPositive(flags, "--max-log-entries N", &limits.max_log_entries, "Admin log entries kept for one world");
  AddPositive(flags, "--max-request-ids N", &limits.max_request_ids, "Calls with a request id in an hour");
}

// As a parameter of the URL, where it wins over any other.
absl::StatusOr<std::string> WithPasswordFrom(const std::string& path, std::string url) {
  std::array<char, 4096> line{};
  if (!std::ifstream(path).getline(line.data(), line.size()) || line[0] == '\0')
    return UsageError(absl::StrCat("--store-password-file: cannot read a password from ", Quote(path)));
  absl::StrAppend(&url, url.find('?') == std::string::npos ? "?" : "&", "password=");
  for (const char byte : absl::StripSuffix(line.data(), "\r"))
    absl::StrAppendFormat(&url, "%%%02X", static_cast<uint8_t>(byte));
  return url;
}

// Empty for the data folder.
absl::StatusOr<std::string> ReadStoreUrl(const ServeFlags& flags, const Sources& sources) {
  const std::string& url = flags.server.store_url;
  const bool folder_is_typed = sources.at("--data") == Source::kFlag;
  if (folder_is_typed && sources.at("--store") == Source::kFlag)
    return UsageError("give --data or --store, not both");
  // With a variable for each, the database wins: an image sets the folder's.
  if (url.empty() || folder_is_typed) return "";
  // It is not quoted, since it can hold a password.
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://"))
    return UsageError("--store takes a URL that starts with postgres://");
  return flags.store_password_file.empty() ? url : WithPasswordFrom(flags.store_password_file, url);
}

// Agones sets the variable in every game server's container.
absl::StatusOr<int64_t> ReadAgonesPort() {
  const char* const text = std::getenv("AGONES_SDK_HTTP_PORT");
  if (text == nullptr)
    return UsageError("--agones needs AGONES_SDK_HTTP_PORT, which Agones sets in its pods");
  return ParseWholeNumber("AGONES_SDK_HTTP_PORT", text, 1, UINT16_MAX);
}

void ServeFlags::Declare(FlagSet& flags) {
  flags.Add("--demo", &demo, "Host example worlds");
  flags.Add("--listen HOST:PORT", &server.listen, "Where to serve gRPC; port 0 takes a free one");
  flags.Add("--udp HOST:PORT", &server.udp, "Where to take datagrams, or 'off'; by default, as --listen");
  flags.Add(
      "--udp-advertise HOST:PORT", &server.udp_advertise,
      "Where clients send them, if not to that port of their stream's host; either part can be left out");
  flags.Add("--metrics HOST:PORT", &server.metrics,
            "Where to serve /metrics, /healthz and /readyz, or 'off'");
  DeclareWebFlags(server.web, flags);
  DeclareAccessFlags(server.access, flags);

  flags.Add("--data DIR", &server.data_folder, "The folder for worlds and saves");
  flags.Add("--store postgres://...", &server.store_url,
            "A PostgreSQL database to use in its place, which servers can share");
  flags.Add("--store-password-file FILE", &store_password_file, "A file with that database's password");
  flags.Add("--advertise HOST:PORT", &server.advertise,
            "Where other servers send this one's clients; by default, --listen");
  flags.Add("--commit-ms N", &commit_ms, "How often frames are made durable").InRange(1, 30'000);
  flags.Add("--max-lag-ms N", &max_lag_ms, "How far inputs can be from durable before worlds wait")
      .InRange(1, 60'000);
  AddPositive(flags, "--checkpoint-seconds N", &checkpoint_seconds, "A world's time between checkpoints");
  AddPositive(flags, "--retain-seconds N", &retain_seconds,
              "How much of a world's past can be forked or replayed");
  AddPositive(flags, "--retain-mib N", &retain_mib, "The most that one world's past can take");
  flags.Add("--lease-ms N", &lease_ms, "How long a server can be silent before others take its worlds")
      .InRange(500, 3'600'000);

  DeclareLimitFlags(server.limits, flags);
  flags.Add("--max-tick-ms N", &max_tick_ms, "The CPU time that one tick can take before its world fails")
      .InRange(100, 86'400'000);
  flags
      .Add("--max-memory-mib N", &max_memory_mib,
           "The memory that it may use; 0 is its container's limit, or else the machine's")
      .InRange(0, INT32_MAX);
  flags
      .Add("--workers N", &server.worker_threads,
           "Threads that tick worlds; 0 is one for each core that it may use")
      .InRange(0, kMaxThreads);
  flags.Add("--simd on|off", &simd, kSimdHelp);
  flags.Add("--check-serializers", &server.check_serializers,
            "Compare the game's ghost serializers with the generic path");

  flags.Add("--agones", &agones, "Report to the Agones sidecar of this pod");
  flags.Add("--log-format text|json", &log_format, "How the log is written");
  flags.Add("--log-level debug|info|warning|error", &log_level, "The least severe entries that are logged");
  flags.Add("--drain-seconds N", &drain_seconds, "How long to go on serving, not ready, after SIGTERM")
      .InRange(0, kMaxStopSeconds);
  flags.Add("--shutdown-seconds N", &shutdown_seconds, "How long it then has to store its worlds and exit")
      .InRange(1, kMaxStopSeconds);
}

// Checks the flags against each other, and reads the files and variables that they need.
absl::StatusOr<ServerOptions> ReadServerOptions(const ServeFlags& flags, const Sources& sources) {
  ServerOptions options = flags.server;
  options.web.pages = WebPages();
  options.web.example_scenes = ExampleScenes();
  if (options.web.listen == "off") options.web = {};
  if (options.metrics == "off") options.metrics.clear();
  for (const auto& [flag, address] : {std::pair("--listen", options.listen),
                                      {"--metrics", options.metrics},
                                      {"--web", options.web.listen},
                                      {"--udp", options.udp == "off" ? "" : options.udp},
                                      {"--advertise", options.advertise}}) {
    if (!address.empty()) RETURN_IF_ERROR(HostOf(flag, address).status());
  }
  if (const auto target = ParseUdpTarget(options.udp_advertise); !target.ok())
    return UsageError(target.status().message());
  ASSIGN_OR_RETURN(options.store_url, ReadStoreUrl(flags, sources));
  if (flags.agones) {
    ASSIGN_OR_RETURN(options.agones_port, ReadAgonesPort());
  }
  options.max_memory_bytes = flags.max_memory_mib << 20;
  options.limits.max_tick = std::chrono::milliseconds(flags.max_tick_ms);
  options.simd = flags.simd == "on";
  options.durability = {.max_lag = std::chrono::milliseconds(flags.max_lag_ms),
                        .checkpoint_interval = seconds(flags.checkpoint_seconds),
                        .retention = seconds(flags.retain_seconds),
                        .retention_bytes = flags.retain_mib << 20,
                        .lease = std::chrono::milliseconds(flags.lease_ms),
                        .commit_interval = std::chrono::milliseconds(flags.commit_ms)};
  return options;
}

absl::Status Announce(const Invocation& call, const Server& server, const ServerOptions& options,
                      bool json_log, std::string_view demo) {
  const bool has_metrics = !server.metrics_address().empty();
  const std::string data = options.store_url.empty() ? options.data_folder : "PostgreSQL";
  LOG(INFO) << "ready at " << server.address() << ", with its worlds in " << data;
  const Json json = {{"address", server.address()},
                     {"udp", server.udp_address().empty() ? Json() : Json(server.udp_address())},
                     {"web", server.web_url().empty() ? Json() : Json(server.web_url())},
                     {"metrics", has_metrics ? Json(server.metrics_address()) : Json()},
                     {"data", data}};
  // A container's log has both streams.
  if (json_log) return call.out.WriteLine(JsonLine(json));
  return call.Print(
      json, absl::StrCat("gRPC:     ", server.address(), "\n",  //
                         server.udp_address().empty() ? "" : "UDP:      " + server.udp_address() + "\n",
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
  while (!server->AwaitRecovery(kSignalPoll, /*slow_ones_too=*/false)) {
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
