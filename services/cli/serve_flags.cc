#include "services/cli/serve_flags.h"

#include <array>
#include <cstdlib>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "services/base/status.h"
#include "services/cli/access/access_flags.h"
#include "services/cli/shared_flags.h"
#include "services/cli/web/web_flags.h"
#include "sim/base/text.h"

ABSL_FLAG(std::string, listen, tactus::ServerOptions().listen,
          "Where to serve gRPC; port 0 takes a free one");
ABSL_FLAG(std::string, metrics, tactus::ServerOptions().metrics,
          "Where to serve /metrics, /healthz and /readyz, or 'off'");
ABSL_FLAG(std::string, data, "./tactus-data", "The folder for worlds and saves");
ABSL_FLAG(std::string, store, "", "A PostgreSQL database to use in its place, which servers can share");
ABSL_FLAG(std::string, store_password_file, "", "A file with that database's password");
ABSL_FLAG(bool, agones, false, "Report to the Agones sidecar of this pod");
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
ABSL_FLAG(int64_t, workers, 0, "Threads that tick worlds; 0 is one for each core that it may use");
ABSL_FLAG(bool, check_serializers, false, "Compare the game's ghost serializers with the generic path");
ABSL_FLAG(int64_t, max_worlds, tactus::Limits().max_worlds, "Worlds on this server");
ABSL_FLAG(int64_t, max_entities, tactus::Limits().max_entities, "Entities in all worlds");
ABSL_FLAG(int64_t, max_world_entities, tactus::Limits().max_world_entities, "Entities in one world");
ABSL_FLAG(int64_t, max_input_rate, tactus::Limits().max_input_rate,
          "Messages a second from one client; 0 is 240, and 4 for each tick");
ABSL_FLAG(int64_t, max_streams, tactus::Limits().max_streams, "Open streams of players and watchers");
ABSL_FLAG(int64_t, max_request_bytes, tactus::Limits().max_request_bytes, "The size of one request");
ABSL_FLAG(int64_t, max_step_ticks, tactus::Limits().max_step_ticks, "Ticks in one StepWorld call");
ABSL_FLAG(int64_t, max_queued_calls, tactus::Limits().max_queued_calls, "Calls that wait for one world");
ABSL_FLAG(int64_t, max_saves_per_world, tactus::Limits().max_saves_per_world, "Saves of one world");
ABSL_FLAG(int64_t, max_log_entries, tactus::Limits().max_log_entries, "Admin log entries kept for one world");
ABSL_FLAG(int64_t, max_request_ids, tactus::Limits().max_request_ids, "Calls with a request id in an hour");

namespace tactus::cli {
namespace {

struct LimitFlag {
  std::string_view name;
  const absl::Flag<int64_t>* flag;
  int32_t Limits::* limit;
  int64_t least = 1;
  int64_t most = INT32_MAX;
};

constexpr std::array<LimitFlag, 11> kLimitFlags = {{
    {"max-worlds", &FLAGS_max_worlds, &Limits::max_worlds},
    {"max-entities", &FLAGS_max_entities, &Limits::max_entities},
    {"max-world-entities", &FLAGS_max_world_entities, &Limits::max_world_entities},
    {"max-input-rate", &FLAGS_max_input_rate, &Limits::max_input_rate, 0, Limits::kMostInputRate},
    {"max-streams", &FLAGS_max_streams, &Limits::max_streams},
    {"max-request-bytes", &FLAGS_max_request_bytes, &Limits::max_request_bytes},
    {"max-step-ticks", &FLAGS_max_step_ticks, &Limits::max_step_ticks},
    {"max-queued-calls", &FLAGS_max_queued_calls, &Limits::max_queued_calls},
    {"max-saves-per-world", &FLAGS_max_saves_per_world, &Limits::max_saves_per_world},
    {"max-log-entries", &FLAGS_max_log_entries, &Limits::max_log_entries},
    {"max-request-ids", &FLAGS_max_request_ids, &Limits::max_request_ids},
}};

absl::StatusOr<int64_t> ReadInRange(std::string_view name, const absl::Flag<int64_t>& flag, int64_t least,
                                    int64_t most) {
  RETURN_IF_ERROR(CheckRange(name, absl::GetFlag(flag), least, most));
  return absl::GetFlag(flag);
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
absl::StatusOr<std::string> ReadStoreUrl(const Invocation& call) {
  const std::string url = absl::GetFlag(FLAGS_store);
  if (call.SourceOf("data") == Source::kFlag && call.SourceOf("store") == Source::kFlag)
    return UsageError("give --data or --store, not both");
  // With a variable for each, the database wins: an image sets the folder's.
  if (url.empty() || call.SourceOf("data") == Source::kFlag) return "";
  // It is not quoted, since it can hold a password.
  if (!url.starts_with("postgres://") && !url.starts_with("postgresql://"))
    return UsageError("--store takes a URL that starts with postgres://");
  const std::string password_file = absl::GetFlag(FLAGS_store_password_file);
  return password_file.empty() ? url : WithPasswordFrom(password_file, url);
}

// Agones sets the variable in every game server's container.
absl::StatusOr<int> ReadAgonesPort() {
  const char* const text = std::getenv("AGONES_SDK_HTTP_PORT");
  if (text == nullptr)
    return UsageError("--agones needs AGONES_SDK_HTTP_PORT, which Agones sets in its pods");
  ASSIGN_OR_RETURN(const int64_t port, ParseWholeNumber("AGONES_SDK_HTTP_PORT", text));
  RETURN_IF_ERROR(CheckRange("AGONES_SDK_HTTP_PORT", port, 1, UINT16_MAX));
  return static_cast<int>(port);
}

absl::Status ReadStoreOptions(const Invocation& call, ServerOptions& options) {
  ASSIGN_OR_RETURN(options.store_url, ReadStoreUrl(call));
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

}  // namespace

absl::StatusOr<ServerOptions> ReadServerFlags(const Invocation& call) {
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
  RETURN_IF_ERROR(ReadStoreOptions(call, options));
  if (absl::GetFlag(FLAGS_agones)) {
    ASSIGN_OR_RETURN(options.agones_port, ReadAgonesPort());
  }
  ASSIGN_OR_RETURN(options.access, ReadAccessFlags());
  ASSIGN_OR_RETURN(options.web, ReadWebFlags());
  RETURN_IF_ERROR(CheckRange("--workers", absl::GetFlag(FLAGS_workers), 0, kMaxThreads));
  options.worker_threads = static_cast<int>(absl::GetFlag(FLAGS_workers));
  for (const auto& [name, flag, limit, least, most] : kLimitFlags) {
    RETURN_IF_ERROR(CheckRange(absl::StrCat("--", name), absl::GetFlag(*flag), least, most));
    options.limits.*limit = static_cast<int32_t>(absl::GetFlag(*flag));
  }
  return options;
}

std::vector<Option> ServerFlags() {
  std::vector<Option> options = {{"listen", "HOST:PORT"},
                                 {"metrics", "HOST:PORT"},
                                 {"data", "DIR"},
                                 {"store", "postgres://..."},
                                 {"store-password-file", "FILE"},
                                 {"advertise", "HOST:PORT"},
                                 {"agones"},
                                 {"max-lag-ms", "N"},
                                 {"checkpoint-seconds", "N"},
                                 {"retain-seconds", "N"},
                                 {"retain-mib", "N"},
                                 {"lease-ms", "N"},
                                 {"workers", "N"},
                                 kSimdOption,
                                 {"check-serializers"}};
  for (const Option& option : WebFlags()) options.push_back(option);
  for (const Option& option : AccessFlags()) options.push_back(option);
  for (const LimitFlag& limit : kLimitFlags) options.push_back({limit.name, "N"});
  return options;
}

}  // namespace tactus::cli
