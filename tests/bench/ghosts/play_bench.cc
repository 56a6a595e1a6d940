// A server with 1,000 flocking ghosts at 30 Hz and 50 Play clients, over gRPC on loopback. Each client
// joins at its own time and owns a ghost. The baseline is a second server with the same world and no
// clients, so the difference is all that replication costs, gRPC and the kernel included.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/log/check.h"
#include "clients/cpp/client.h"
#include "services/rpc/server.h"
#include "sim/systems/builtins.h"
#include "tests/bench/common/flock_scene.h"

namespace tactus::bench {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr int kGhosts = 1000;
constexpr int kClients = 50;
constexpr int kTickRate = 30;
constexpr std::chrono::seconds kMeasured{20};

// A server in a process of its own, so that its CPU time can be read. Make it before using gRPC.
class ServerProcess {
 public:
  ServerProcess() {
    int ends[2];
    PCHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
    PCHECK((pid_ = fork()) >= 0);
    close(ends[pid_ == 0 ? 0 : 1]);
    socket_ = ends[pid_ == 0 ? 1 : 0];
    if (pid_ == 0) Serve();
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
  // Until the parent's end closes.
  [[noreturn]] void Serve() const {
    const auto server = Server::Start(*BuildGame(), {.listen = "127.0.0.1:0", .metrics = ""});
    CHECK_OK(server);
    CHECK_OK((*server)->EnsureWorld(
        "flock", FlockSource({.count = kGhosts, .with_heading = true, .owners = kClients})));
    const std::string& address = (*server)->address();
    char byte = 0;
    PCHECK(write(socket_, address.data(), address.size()) > 0 && read(socket_, &byte, 1) >= 0);
    std::_Exit(0);
  }

  pid_t pid_ = 0;
  int socket_ = -1;
  std::string address_;
};

class Players {
 public:
  void Join(const std::string& address) {
    auto client = Client::Connect(address, {.world = "flock", .player = std::ssize(clients_)});
    CHECK_OK(client);
    clients_.push_back(*std::move(client));
  }

  // At about 60 frames a second.
  void Play(steady_clock::duration duration) {
    for (const auto end = steady_clock::now() + duration; steady_clock::now() < end;) {
      for (const std::unique_ptr<Client>& client : clients_) CHECK_OK(client->Update());
      std::this_thread::sleep_for(milliseconds(15));
    }
  }

  // Means over the clients.
  struct Totals {
    double bytes = 0;
    double snapshots = 0;
  };
  Totals totals() const {
    Totals totals;
    for (const std::unique_ptr<Client>& client : clients_) {
      CHECK_GE(client->snapshot().ghost_count(), size_t{kGhosts});
      totals.bytes += static_cast<double>(client->stats().bytes_received) / kClients;
      totals.snapshots += static_cast<double>(client->stats().snapshots) / kClients;
    }
    return totals;
  }

 private:
  std::vector<std::unique_ptr<Client>> clients_;
};

void Run() {
  const ServerProcess idle;
  const ServerProcess busy;
  Players players;
  for (int i = 0; i < kClients; ++i) {
    players.Join(busy.address());
    players.Play(milliseconds(50));
  }
  const Players::Totals before = players.totals();
  const double idle_before = idle.CpuMilliseconds();
  const double busy_before = busy.CpuMilliseconds();
  const auto start = steady_clock::now();
  players.Play(kMeasured);
  const double seconds = std::chrono::duration<double>(steady_clock::now() - start).count();
  const double idle_ms = (idle.CpuMilliseconds() - idle_before) / (seconds * kTickRate);
  const double busy_ms = (busy.CpuMilliseconds() - busy_before) / (seconds * kTickRate);
  const Players::Totals after = players.totals();
  std::printf("CPU a tick: %.2f ms with %d clients, %.2f ms with none, so %.2f ms for replication\n", busy_ms,
              kClients, idle_ms, busy_ms - idle_ms);
  std::printf("Each client: %.1f kB/s in %.1f snapshots a second\n",
              (after.bytes - before.bytes) / seconds / 1000, (after.snapshots - before.snapshots) / seconds);
}

}  // namespace
}  // namespace tactus::bench

int main() { tactus::bench::Run(); }
