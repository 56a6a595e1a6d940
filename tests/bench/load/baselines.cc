#include "tests/bench/load/baselines.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "tests/bench/ghosts/bare_grpc.h"
#include "tests/bench/load/udp_floor.h"
#include "tests/bench/load/wire.h"

namespace tactus::bench {
namespace {

// About what an arena's input takes. It must not be the size of a ping, which is echoed.
constexpr size_t kBareInputBytes = 20;

// It sends inputs and pings as often as a ghost client does, through a Wire or a FloorSocket.
template <class Channel>
class BareLoadClient final : public LoadClient {
 public:
  template <class... Arguments>
  explicit BareLoadClient(Arguments... arguments) : channel_(arguments...) {}

  Channel& channel() { return channel_; }
  std::vector<int> sockets() const override { return {channel_.socket()}; }

  void Receive(int /*socket*/, Traffic& traffic) override {
    const size_t bytes = channel_.Receive([&](std::string_view message) {
      if (message.size() != kBarePingBytes) ++traffic.updates;
    });
    traffic.bytes += static_cast<int64_t>(bytes);
  }

  Clock::time_point SendWhatIsDue(Clock::time_point now, Random& random) override {
    if (inputs_.Take(now, random)) channel_.Send(std::string(kBareInputBytes, 'x'));
    if (pings_.Take(now, random)) channel_.Send(std::string(kBarePingBytes, 'x'));
    return std::min(inputs_.next(), pings_.next());
  }

 private:
  Channel channel_;
  Beat inputs_{kInputPeriod};
  Beat pings_{kPingPeriod};
};

class Baseline : public Subject {
 protected:
  Baseline(std::string_view name, size_t update_bytes)
      : update_bytes_(std::max(update_bytes, kBarePingBytes + 1)),
        port_(std::stoi(process_.Start(
            {std::filesystem::read_symlink("/proc/self/exe"), absl::StrCat("--serve=", name)}))) {}

  const size_t update_bytes_;
  const int port_;
};

class BareGrpc final : public Baseline {
 public:
  explicit BareGrpc(size_t update_bytes) : Baseline("bare_grpc", update_bytes) {}

  std::unique_ptr<LoadClient> Join(int /*match*/, int /*seat*/) override {
    auto client = std::make_unique<BareLoadClient<Wire>>(Protocol::kGrpc, port_);
    client->channel().Send(std::string(update_bytes_, 'x'));
    return client;
  }
};

class UdpFloor final : public Baseline {
 public:
  explicit UdpFloor(size_t update_bytes) : Baseline("udp_floor", update_bytes) {}

  std::unique_ptr<LoadClient> Join(int match, int seat) override {
    return std::make_unique<BareLoadClient<FloorSocket>>(port_, match, seat, update_bytes_);
  }
};

void PrintPort(int port) {
  std::printf("%d\n", port);
  std::fflush(stdout);
}

}  // namespace

std::unique_ptr<Subject> StartBareGrpc(size_t update_bytes) {
  return std::make_unique<BareGrpc>(update_bytes);
}

std::unique_ptr<Subject> StartUdpFloor(size_t update_bytes) {
  return std::make_unique<UdpFloor>(update_bytes);
}

void ServeBaseline(std::string_view name) {
  if (name == "udp_floor") ServeUdpFloor(kTickRate, PrintPort);
  CHECK_EQ(name, "bare_grpc");
  ServeBareGrpc(kTickRate, [](const std::string& address) {
    PrintPort(std::stoi(address.substr(address.rfind(':') + 1)));
  });
}

}  // namespace tactus::bench
