#include "services/server/server.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "services/base/status.h"
#include "services/datagrams/udp_port.h"
#include "services/datagrams/udp_target.h"
#include "services/host/host.h"
#include "services/memory/memory_monitor.h"
#include "services/rpc/credentials.h"
#include "services/rpc/dispatcher.h"
#include "services/rpc/grpc_services.h"
#include "services/rpc/names.h"
#include "services/rpc/plain_snapshots.h"
#include "services/rpc/play_streams.h"
#include "services/server/monitor.h"
#include "services/server/stop_grpc.h"
#include "services/store/postgres_store.h"
#include "services/store/sqlite_store.h"
#include "services/telemetry/metrics.h"
#include "services/telemetry/process.h"
#include "services/web/web_server.h"

namespace tactus {
namespace {

// How long a stream has to take its last write at shutdown, before its connection is closed.
constexpr auto kShutdownGrace = std::chrono::seconds(1);
constexpr int kMinClientPingIntervalMs = 5'000;
// The server's own pings find peers that have vanished. gRPC also makes the time-out each socket's
// TCP_USER_TIMEOUT. Only that ends a write which is stuck in the full socket of a frozen peer: neither a ping
// nor the cancelling of a call gets past it.
constexpr int kPingIntervalMs = 60'000;
constexpr int kPingTimeoutMs = 20'000;
constexpr int kHandshakeTimeoutMs = 20'000;
// Reflection is open to anyone, and each of its streams takes a thread.
constexpr int kMaxReflectionThreads = 16;
// A request of tiny values takes about 30 times its size once it is parsed.
constexpr int64_t kBudgetPerRequest = 64;
// What each port is receiving can take this part of the budget.
constexpr int64_t kBudgetPerPort = 8;
constexpr auto kRecoveryPoll = std::chrono::milliseconds(2);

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

bool AgonesGivesUdpTarget(const ServerOptions& options) {
  return options.agones_port && options.udp_advertise.empty();
}

// Requests are received and parsed before they can be given a share, so their limits must suit the budget.
ServerOptions FittedTo(const MemoryBudget& budget, ServerOptions options) {
  int32_t& request = options.limits.max_request_bytes;
  request = static_cast<int32_t>(std::min<int64_t>(request, budget.limit() / kBudgetPerRequest));
  options.web.max_buffered_bytes =
      std::min<int64_t>(options.web.max_buffered_bytes, budget.limit() / kBudgetPerPort);
  return options;
}

HostOptions HostOptionsOf(const ServerOptions& options, std::shared_ptr<MemoryBudget> memory,
                          DatagramRouter& datagrams) {
  return {.threads = options.worker_threads == 0 ? UsableCores() : options.worker_threads,
          .world = {.simd = options.simd},
          .limits = options.limits,
          .clients = {&rpc::ProtobufPlainEncoder(), options.timeouts, options.check_serializers, &datagrams},
          .durability = options.durability,
          .memory = std::move(memory),
          .recover_in_background = true};
}

ServerFacts FactsOf(const Game& game, const HostOptions& options) {
  return {.rules_version = kRulesVersion,
          .game = std::string(game.name()),
          .game_version = game.version(),
          .workers = options.threads,
          .max_worlds = options.limits.max_worlds,
          .max_entities = options.limits.max_entities,
          .max_streams = options.limits.max_streams};
}

void SetHealth(grpc::HealthCheckServiceInterface& health, bool live, bool ready) {
  health.SetServingStatus("liveness", live);
  for (const char* name : {"", "readiness", "tactus.v1.WorldService", "tactus.v1.PlayService",
                           "tactus.v1.MarkerService", "tactus.v1.SaveService"})
    health.SetServingStatus(name, ready);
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

  absl::Status Open(std::shared_ptr<const Game> game, const ServerOptions& given) {
    memory_.emplace(given.max_memory_bytes > 0 ? given.max_memory_bytes : UsableMemory());
    const ServerOptions options = FittedTo(*memory_->budget(), given);
    ASSIGN_OR_RETURN(gate_, Gate::Open(options.access));
    RETURN_IF_ERROR(gate_->CheckExposure("--listen", options.listen));
    if (!options.web.listen.empty()) RETURN_IF_ERROR(gate_->CheckExposure("--web", options.web.listen));
    const HostOptions host_options = HostOptionsOf(options, memory_->budget(), datagrams_);
    metrics_.Describe(FactsOf(*game, host_options));
    if (!options.metrics.empty()) {
      ASSIGN_OR_RETURN(const int port, monitor_->Serve(options.metrics));
      metrics_address_ = WithPort(options.metrics, port);
    }
    ASSIGN_OR_RETURN(store_, options.store_url.empty() ? OpenSqliteStore(options.data_folder)
                                                       : OpenPostgresStore(options.store_url));
    ASSIGN_OR_RETURN(host_, Host::Start(std::move(game), *store_, clock_, metrics_, host_options));
    dispatcher_ = std::make_unique<rpc::Dispatcher>(*host_, metrics_, *gate_);
    services_ = rpc::MakeServices(*dispatcher_);
    if (!options.web.listen.empty()) {
      ASSIGN_OR_RETURN(web_, WebServer::Start(options.web, *dispatcher_, *gate_));
      web_url_ = web_->url();
    }
    RETURN_IF_ERROR(Listen(options));
    RETURN_IF_ERROR(OpenUdp(options));
    monitor_->Watch(*host_, [health = grpc_->GetHealthCheckService()](bool live, bool ready) {
      SetHealth(*health, live, ready);
    });
    RETURN_IF_ERROR(host_->Announce(options.advertise.empty() ? AsOthersReachIt(address_) : options.advertise,
                                    [this](bool) { monitor_->Refresh(); }));
    if (options.agones_port) {
      monitor_->ReportToAgones(*options.agones_port, options.advertise.empty(),
                               udp_ != nullptr && AgonesGivesUdpTarget(options) ? &datagrams_ : nullptr);
    }
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  const std::string& metrics_address() const override { return metrics_address_; }
  const std::string& udp_address() const override { return udp_address_; }
  const std::string& web_url() const override { return web_url_; }

  bool AwaitRecovery(std::chrono::milliseconds patience, bool slow_ones_too) override {
    const Instant end = clock_.Now() + patience;
    for (const std::lock_guard lock(mutex_); monitor_ != nullptr && clock_.Now() < end;) {
      const HostHealth health = monitor_->Refresh();
      if (health.recovered && (!slow_ones_too || health.recovering == 0)) return true;
      std::this_thread::sleep_for(kRecoveryPoll);
    }
    return false;
  }

  absl::Status EnsureWorld(const std::string& id, const SceneSource& source) override {
    const std::lock_guard lock(mutex_);
    if (host_ == nullptr) return ShuttingDown();
    RETURN_IF_ERROR(rpc::CheckId("a world's name", id));
    ASSIGN_OR_RETURN(Scene scene, LoadScene(host_->games().own(), source));
    const absl::Status status = host_->worlds().Create(id, std::move(scene), /*paused=*/false).status();
    return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
  }

  void Drain() override {
    const std::lock_guard lock(mutex_);
    if (monitor_ != nullptr) monitor_->Drain();
    if (host_ != nullptr) host_->ownership().StopAdopting();
  }

  absl::Status Shutdown() override {
    Drain();
    const std::lock_guard lock(mutex_);
    if (dispatcher_ != nullptr) dispatcher_->Stop();
    absl::Status status = host_ == nullptr ? absl::OkStatus() : host_->Shutdown();
    if (monitor_ != nullptr) monitor_->Finish();
    if (udp_ != nullptr) udp_->StopReading();
    web_.reset();
    if (grpc_ != nullptr) StopGrpc(*grpc_, port_, kShutdownGrace);
    if (streams_ != nullptr) streams_->Join();
    grpc_.reset();
    streams_.reset();
    services_.clear();
    dispatcher_.reset();
    host_.reset();
    udp_.reset();
    store_.reset();
    monitor_.reset();
    return status;
  }

 private:
  absl::Status Listen(const ServerOptions& options) {
    EnableHealthAndReflection();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(options.listen, rpc::CredentialsOf(*gate_), &port_);
    builder.SetMaxReceiveMessageSize(options.limits.max_request_bytes);
    // gRPC applies that limit to the compressed bytes, and then inflates them without one.
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
    builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
    // Otherwise two servers share a port without a word, and each gets some of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                               kMinClientPingIntervalMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingIntervalMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeTimeoutMs);
    builder.SetResourceQuota(grpc::ResourceQuota()
                                 .SetMaxThreads(kMaxReflectionThreads)
                                 .Resize(memory_->budget()->limit() / kBudgetPerPort));
    for (const auto& service : services_) builder.RegisterService(service.get());
    streams_ = rpc::PlayStreams::Register(*dispatcher_, builder);
    grpc_ = builder.BuildAndStart();
    if (grpc_ == nullptr) {
      return absl::UnavailableError(absl::StrCat(
          "cannot listen on ", options.listen, ": the port is in use, or the address is not this machine's"));
    }
    streams_->Start();
    address_ = WithPort(options.listen, port_);
    return absl::OkStatus();
  }

  absl::Status OpenUdp(const ServerOptions& options) {
    if (options.udp == "off") return absl::OkStatus();
    ASSIGN_OR_RETURN(netplay::DatagramTarget target, ParseUdpTarget(options.udp_advertise));
    const std::string& wanted = options.udp.empty() ? address_ : options.udp;
    absl::StatusOr<std::unique_ptr<UdpPort>> opened = UdpPort::Open(wanted, datagrams_);
    if (!opened.ok() && options.udp.empty() && options.listen.ends_with(":0"))
      opened = UdpPort::Open(options.listen, datagrams_);
    if (!opened.ok()) {
      if (!options.udp.empty()) return opened.status();
      LOG(WARNING) << opened.status().message() << "; play stays on streams, unless --udp names another port";
      return absl::OkStatus();
    }
    udp_ = *std::move(opened);
    udp_address_ = WithPort(wanted, udp_->port());
    if (target.port == 0 && !AgonesGivesUdpTarget(options)) target.port = udp_->port();
    datagrams_.Attach(*udp_, std::move(target));
    return absl::OkStatus();
  }

  std::mutex mutex_;
  SteadyClock clock_;
  Metrics metrics_;
  std::unique_ptr<Monitor> monitor_ = std::make_unique<Monitor>(clock_, metrics_);
  std::optional<MemoryMonitor> memory_;
  std::unique_ptr<Gate> gate_;
  std::unique_ptr<Store> store_;
  DatagramRouter datagrams_{metrics_};
  std::unique_ptr<UdpPort> udp_;
  std::unique_ptr<Host> host_;
  std::unique_ptr<rpc::Dispatcher> dispatcher_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<rpc::PlayStreams> streams_;
  std::unique_ptr<grpc::Server> grpc_;
  std::unique_ptr<WebServer> web_;
  std::string web_url_;
  int port_ = 0;
  std::string address_;
  std::string metrics_address_;
  std::string udp_address_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Open(std::shared_ptr<const Game> game,
                                                     const ServerOptions& options) {
  auto server = std::make_unique<GrpcServer>();
  RETURN_IF_ERROR(server->Open(std::move(game), options));
  return server;
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(std::shared_ptr<const Game> game,
                                                      const ServerOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<Server> server, Open(std::move(game), options));
  while (!server->AwaitRecovery(std::chrono::seconds(1), /*slow_ones_too=*/true)) {
  }
  return server;
}

}  // namespace tactus
