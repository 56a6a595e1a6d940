#include "services/rpc/server.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "services/base/status.h"
#include "services/host/host.h"
#include "services/rpc/dispatcher.h"
#include "services/rpc/grpc_services.h"
#include "services/rpc/names.h"
#include "services/rpc/plain_snapshots.h"
#include "services/rpc/play_streams.h"
#include "services/store/postgres_store.h"
#include "services/store/sqlite_store.h"
#include "services/telemetry/metrics.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

// How long a stream has to take its last write at shutdown, before its connection is closed.
constexpr auto kShutdownGrace = std::chrono::seconds(1);
constexpr int kMinClientPingIntervalMs = 5'000;
// The server's own pings find peers that have vanished.
constexpr int kPingIntervalMs = 60'000;
constexpr int kPingTimeoutMs = 20'000;

// Both libraries also take other forms, and give them meanings that would surprise.
absl::Status CheckAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  const bool valid = colon != std::string_view::npos && colon > 0 &&
                     address.find_first_of(",/") == std::string_view::npos &&
                     absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= 65535;
  return valid
             ? absl::OkStatus()
             : absl::InvalidArgumentError(absl::StrCat("an address must be HOST:PORT, not ", Quote(address)));
}

std::string WithPort(std::string_view address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':') + 1), port);
}

// An address that stands for every interface means nothing on another machine.
std::string AsOthersReachIt(const std::string& address) {
  const bool everywhere = address.starts_with("0.0.0.0:") || address.starts_with("[::]:");
  std::array<char, 256> name{};
  if (!everywhere || gethostname(name.data(), name.size() - 1) != 0) return address;
  return absl::StrCat(name.data(), address.substr(address.rfind(':')));
}

absl::Status CheckOptions(const ServerOptions& options) {
  RETURN_IF_ERROR(CheckAddress(options.listen));
  if (!options.metrics.empty()) RETURN_IF_ERROR(CheckAddress(options.metrics));
  if (!options.advertise.empty()) RETURN_IF_ERROR(CheckAddress(options.advertise));
  const auto& [lag, patience, interval, retention, retention_bytes, lease] = options.durability;
  if (std::min({lag, patience, interval, retention, lease}).count() < 1 || retention_bytes < 1)
    return absl::InvalidArgumentError("every setting of durability must be positive");
  if (options.worker_threads < 0)
    return absl::InvalidArgumentError("the number of threads must not be negative");
  const auto& [worlds, streams, request_bytes, step_ticks, queued_calls, saves, log_entries] = options.limits;
  if (std::min({worlds, streams, request_bytes, step_ticks, queued_calls, saves, log_entries}) < 1) {
    return absl::InvalidArgumentError("every limit must be at least 1");
  }
  if (std::min(options.timeouts.hello, options.timeouts.stall).count() < 1)
    return absl::InvalidArgumentError("every time-out must be at least 1 ms");
  return absl::OkStatus();
}

HostOptions HostOptionsOf(const ServerOptions& options) {
  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return {.threads = options.worker_threads == 0 ? cores : options.worker_threads,
          .world = {.simd = options.simd},
          .limits = options.limits,
          .clients = {&rpc::ProtobufPlainEncoder(), options.timeouts, options.check_serializers},
          .durability = options.durability};
}

void EnableHealthAndReflection() {
  static std::once_flag once;
  std::call_once(once, [] {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
}

class GrpcServer final : public Server {
 public:
  ~GrpcServer() override {
    if (const absl::Status status = Shutdown(); !status.ok()) LOG(ERROR) << status;
  }

  absl::Status Start(std::shared_ptr<const Game> game, const ServerOptions& options) {
    ASSIGN_OR_RETURN(store_, options.store_url.empty() ? OpenSqliteStore(options.data_folder)
                                                       : OpenPostgresStore(options.store_url));
    if (!options.metrics.empty()) {
      ASSIGN_OR_RETURN(const int port, metrics_.Serve(options.metrics));
      metrics_address_ = WithPort(options.metrics, port);
    }
    ASSIGN_OR_RETURN(host_, Host::Start(std::move(game), *store_, clock_, metrics_, HostOptionsOf(options)));
    dispatcher_ = std::make_unique<rpc::Dispatcher>(*host_, metrics_);
    services_ = rpc::MakeServices(*dispatcher_);
    return Listen(options);
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }

  absl::Status EnsureWorld(const std::string& id, const SceneSource& source) override {
    const std::lock_guard lock(mutex_);
    if (host_ == nullptr) return ShuttingDown();
    RETURN_IF_ERROR(rpc::CheckId("a world's name", id));
    ASSIGN_OR_RETURN(const Scene scene, LoadScene(host_->game(), source));
    const absl::Status status = host_->CreateWorld(id, scene, /*paused=*/false).status();
    return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
  }

  absl::Status Shutdown() override {
    const std::lock_guard lock(mutex_);
    if (grpc_ != nullptr) grpc_->GetHealthCheckService()->Shutdown();
    if (dispatcher_ != nullptr) dispatcher_->Stop();
    absl::Status status = host_ == nullptr ? absl::OkStatus() : host_->Shutdown();
    if (grpc_ != nullptr) grpc_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
    if (streams_ != nullptr) streams_->Join();
    grpc_.reset();
    streams_.reset();
    services_.clear();
    dispatcher_.reset();
    host_.reset();
    store_.reset();
    metrics_.StopServing();
    return status;
  }

 private:
  absl::Status Listen(const ServerOptions& options) {
    EnableHealthAndReflection();
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &port);
    builder.SetMaxReceiveMessageSize(options.limits.max_request_bytes);
    // Otherwise two servers share a port without a word, and each gets some of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                               kMinClientPingIntervalMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
    for (const auto& service : services_) builder.RegisterService(service.get());
    streams_ = rpc::PlayStreams::Register(*dispatcher_, builder);
    grpc_ = builder.BuildAndStart();
    if (grpc_ == nullptr) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", options.listen, ": the port is in use, or the address is not this machine's"));
    }
    streams_->Start();
    grpc::HealthCheckServiceInterface* const health = grpc_->GetHealthCheckService();
    for (const char* name : {"WorldService", "PlayService", "MarkerService", "SaveService"}) {
      health->SetServingStatus(absl::StrCat("tactus.v1.", name), true);
    }
    address_ = WithPort(options.listen, port);
    return host_->Announce(options.advertise.empty() ? AsOthersReachIt(address_) : options.advertise,
                           [health](bool healthy) { health->SetServingStatus(healthy); });
  }

  std::mutex mutex_;
  SteadyClock clock_;
  Metrics metrics_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Host> host_;
  std::unique_ptr<rpc::Dispatcher> dispatcher_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<rpc::PlayStreams> streams_;
  std::unique_ptr<grpc::Server> grpc_;
  std::string address_;
  std::string metrics_address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const Game> game,
                                                      const ServerOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  auto server = std::make_unique<GrpcServer>();
  RETURN_IF_ERROR(server->Start(std::move(game), options));
  return server;
}

}  // namespace tactus
