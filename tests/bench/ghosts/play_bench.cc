// play_bench [SECONDS]
//
// A server with 1,000 flocking ghosts at 30 Hz and 50 Play clients, over gRPC on loopback. Each client
// joins at its own time and owns a ghost. The baseline is a second server with the same world and no
// clients, so the difference is all that replication costs, gRPC and the kernel included. Bare
// gRPC then carries as many messages of the same size, to show how much of that no server could avoid.
// Last, the same clients come over WebSockets.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "clients/cpp/client.h"
#include "services/server/server.h"
#include "sim/netplay/client/ghost_session.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/flock_scene.h"
#include "tests/bench/ghosts/bare_grpc.h"
#include "tests/web/web_peer.h"

namespace tactus::bench {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr int kGhosts = 1000;
constexpr int kClients = 50;
constexpr int kTickRate = 30;
constexpr milliseconds kPingInterval{netplay::GhostSession::kPingInterval.raw() /
                                     TimeSpan::Milliseconds(1).raw()};

using Listening = std::function<void(const std::string& address)>;

// A server in a process of its own, so that its CPU time can be read. Make it before using gRPC.
class ServerProcess {
 public:
  // `serve` never returns.
  explicit ServerProcess(void (*serve)(const Listening&)) {
    int ends[2];
    PCHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    PCHECK((pid_ = fork()) >= 0);
    close(ends[pid_ == 0 ? 0 : 1]);
    socket_ = ends[pid_ == 0 ? 1 : 0];
    if (pid_ == 0) serve([this](const std::string& address) { Announce(address); });
    address_.resize(128);
    const ssize_t length = read(socket_, address_.data(), address_.size());
    CHECK_GT(length, 0) << "the server did not start";
    address_.resize(length);
  }
  ~ServerProcess() {
    shutdown(socket_, SHUT_RDWR);
    waitpid(pid_, nullptr, 0);
  }

  const std::string& address() const { return address_; }

  double CpuMilliseconds() const {
    clockid_t clock = 0;
    timespec time{};
    CHECK(clock_getcpuclockid(pid_, &clock) == 0 && clock_gettime(clock, &time) == 0);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
  }

 private:
  // The process ends when the parent's end closes.
  void Announce(const std::string& address) const {
    PCHECK(write(socket_, address.data(), address.size()) > 0);
    std::thread([this] {
      char byte = 0;
      std::_Exit(read(socket_, &byte, 1) < 0 ? 1 : 0);
    }).detach();
  }

  pid_t pid_ = 0;
  int socket_ = -1;
  std::string address_;
};

template <const std::string& (Server::*kAddress)() const = &Server::address>
void ServeFlock(const Listening& listening) {
  const auto server =
      Server::Start(*BuildGame(), {.listen = "127.0.0.1:0", .metrics = "", .web = {.listen = "127.0.0.1:0"}});
  CHECK_OK(server);
  CHECK_OK((*server)->EnsureWorld("flock",
                                  FlockSource({.count = kGhosts, .with_heading = true, .owners = kClients})));
  listening((**server.*kAddress)());
  while (true) pause();
}

void ServeBare(const Listening& listening) { ServeBareGrpc(kTickRate, listening); }

// Means over the clients.
struct Traffic {
  double bytes = 0;
  double messages = 0;
};

class Players {
 public:
  void Join(const std::string& address) {
    auto client = Client::Connect(address, {.world = "flock", .player = std::ssize(clients_)});
    CHECK_OK(client);
    clients_.push_back(*std::move(client));
  }
  void Update() {
    for (const std::unique_ptr<Client>& client : clients_) CHECK_OK(client->Update());
  }
  Traffic traffic() const {
    Traffic traffic;
    for (const std::unique_ptr<Client>& client : clients_) {
      CHECK_GE(client->snapshot().ghost_count(), size_t{kGhosts});
      traffic.bytes += static_cast<double>(client->stats().bytes_received) / kClients;
      traffic.messages += static_cast<double>(client->stats().snapshots) / kClients;
    }
    return traffic;
  }

 private:
  std::vector<std::unique_ptr<Client>> clients_;
};

// Each has a thread, and sends what a Client does: pings, which carry its acknowledgements.
class WebPlayers {
 public:
  ~WebPlayers() {
    stopping_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

  void Join(const std::string& url) {
    threads_.emplace_back(&WebPlayers::Play, this, testing::PortOf(url), std::ssize(threads_));
  }
  void Update() {}
  Traffic traffic() const {
    return {static_cast<double>(bytes_) / kClients, static_cast<double>(snapshots_) / kClients};
  }

 private:
  void Play(int port, int64_t player) {
    testing::WebPeer peer({port});
    CHECK_EQ(peer.Upgrade().status, 101);
    v1::PlayRequest request;
    request.mutable_hello()->set_world("worlds/flock");
    request.mutable_hello()->set_player(player);
    request.mutable_hello()->set_encoding(v1::Hello::ENCODING_PACKED);
    peer.Send(request);
    request.mutable_ping();
    for (auto next_ping = steady_clock::now(); !stopping_;) {
      const std::optional<v1::PlayResponse> response = peer.Receive();
      CHECK(response) << peer.ReadToEnd();
      bytes_ += response->ByteSizeLong();
      if (!response->has_snapshot()) continue;
      ++snapshots_;
      if (steady_clock::now() < next_ping) continue;
      next_ping += kPingInterval;
      request.set_acknowledge(response->snapshot().sequence());
      peer.Send(request);
    }
  }

  std::vector<std::thread> threads_;
  std::atomic<bool> stopping_ = false;
  std::atomic<uint64_t> bytes_ = 0;
  std::atomic<uint64_t> snapshots_ = 0;
};

class BareClients {
 public:
  explicit BareClients(size_t message_bytes) : message_bytes_(message_bytes) {}

  void Join(const std::string& address) {
    clients_.push_back(BareClient::Connect(address, message_bytes_, kPingInterval));
  }
  void Update() {
    for (const std::unique_ptr<BareClient>& client : clients_) client->Update();
  }
  Traffic traffic() const {
    double messages = 0;
    for (const std::unique_ptr<BareClient>& client : clients_)
      messages += static_cast<double>(client->messages()) / kClients;
    return {messages * message_bytes_, messages};
  }

 private:
  size_t message_bytes_;
  std::vector<std::unique_ptr<BareClient>> clients_;
};

struct Cost {
  // CPU a tick.
  double server_ms = 0;
  double idle_ms = 0;
  // A second.
  Traffic traffic;
};

template <class Clients>
Cost Measure(Clients clients, const ServerProcess& server, const ServerProcess& idle,
             steady_clock::duration duration) {
  // At about 60 frames a second.
  const auto play = [&](steady_clock::duration length) {
    for (const auto end = steady_clock::now() + length; steady_clock::now() < end;) {
      clients.Update();
      std::this_thread::sleep_for(milliseconds(15));
    }
  };
  for (int i = 0; i < kClients; ++i) {
    clients.Join(server.address());
    play(milliseconds(50));
  }
  play(milliseconds(500));
  const Traffic before = clients.traffic();
  const double idle_before = idle.CpuMilliseconds();
  const double server_before = server.CpuMilliseconds();
  const auto start = steady_clock::now();
  play(duration);
  const double seconds = std::chrono::duration<double>(steady_clock::now() - start).count();
  const Traffic after = clients.traffic();
  return {(server.CpuMilliseconds() - server_before) / (seconds * kTickRate),
          (idle.CpuMilliseconds() - idle_before) / (seconds * kTickRate),
          {(after.bytes - before.bytes) / seconds, (after.messages - before.messages) / seconds}};
}

void Run(std::chrono::seconds duration) {
  const ServerProcess idle(ServeFlock<>), busy(ServeFlock<>), bare(ServeBare),
      web(ServeFlock<&Server::web_url>);
  const Cost cost = Measure(Players(), busy, idle, duration);
  std::printf("CPU a tick: %.2f ms with %d clients, %.2f ms with none, so %.2f ms for replication\n",
              cost.server_ms, kClients, cost.idle_ms, cost.server_ms - cost.idle_ms);
  std::printf("Each client: %.1f kB/s in %.1f snapshots a second\n", cost.traffic.bytes / 1000,
              cost.traffic.messages);
  const Cost floor = Measure(BareClients(static_cast<size_t>(cost.traffic.bytes / cost.traffic.messages)),
                             bare, idle, duration);
  std::printf("Bare gRPC: %.2f ms a tick, for %.1f kB/s in %.1f messages a second\n", floor.server_ms,
              floor.traffic.bytes / 1000, floor.traffic.messages);
  const Cost socket = Measure(WebPlayers(), web, idle, duration);
  std::printf("Over WebSockets: %.2f ms a tick for replication, for %.1f kB/s in %.1f snapshots a second\n",
              socket.server_ms - socket.idle_ms, socket.traffic.bytes / 1000, socket.traffic.messages);
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
  int seconds = 20;
  if (argc > 2 || (argc == 2 && (!absl::SimpleAtoi(argv[1], &seconds) || seconds < 1))) {
    std::fputs("usage: play_bench [SECONDS]\n", stderr);
    return 1;
  }
  tactus::bench::Run(std::chrono::seconds(seconds));
}
