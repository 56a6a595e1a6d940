#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/log/check.h"
#include "common/aes_gcm.h"
#include "sim/netplay/datagrams/client_lane.h"
#include "tests/bench/load/link.h"

namespace tactus::bench {
namespace {

class DatagramLink final : public Link {
 public:
  explicit DatagramLink(std::unique_ptr<Link> stream) : stream_(std::move(stream)) { PCHECK(socket_ >= 0); }
  ~DatagramLink() override { close(socket_); }

  std::vector<int> sockets() const override { return {stream_->sockets()[0], socket_}; }

  void Send(netplay::ClientMessage message) override {
    std::vector<netplay::ClientMessage> messages;
    messages.push_back(std::move(message));
    Route(std::move(messages), Clock::now());
  }

  size_t Receive(int socket, Take take) override {
    // A real client has decoded each snapshot by its next frame.
    const auto deliver = [&](const netplay::ServerMessage& message) {
      const auto* snapshot = std::get_if<netplay::SnapshotPart>(&message);
      if (snapshot != nullptr && !snapshot->more) receipts_.Add(snapshot->sequence);
      take(message);
      return Status();
    };
    if (socket != socket_) {
      return stream_->Receive(socket, [&](const netplay::ServerMessage& message) {
        netplay::ServerMessage copy = message;
        CHECK(lane_.Receive(copy, deliver).ok());
      });
    }
    size_t bytes = 0;
    netplay::PacketBuffer packet;
    for (ssize_t size = 0; (size = recv(socket_, packet.data(), packet.size(), 0)) > 0; bytes += size)
      CHECK(lane_.ReceiveDatagram({packet.data(), static_cast<size_t>(size)}, TimeAt(Clock::now()), deliver)
                .ok());
    return bytes;
  }

  Clock::time_point Flush(Clock::time_point now) override {
    Route({}, now);
    lane_.Flush(receipts_, TimeAt(now), [&](std::string_view packet) {
      const sockaddr_in server{AF_INET, htons(lane_.target()->port), {htonl(INADDR_LOOPBACK)}};
      sendto(socket_, packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&server),
             sizeof server);
    });
    const TimeSpan wait =
        std::clamp(lane_.NextDue(), TimeAt(now), TimeAt(now) + TimeSpan::Seconds(1)) - TimeAt(now);
    return now + std::chrono::milliseconds(wait.raw() / TimeSpan::Milliseconds(1).raw());
  }

 private:
  TimeSpan TimeAt(Clock::time_point time) const {
    return TimeSpan::Milliseconds((time - start_) / std::chrono::microseconds(1)) / 1000;
  }

  void Route(std::vector<netplay::ClientMessage> messages, Clock::time_point now) {
    for (netplay::ClientMessage& message : lane_.Route(std::move(messages), TimeAt(now)))
      stream_->Send(std::move(message));
  }

  const std::unique_ptr<Link> stream_;
  const int socket_ = ::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const Clock::time_point start_ = Clock::now();
  netplay::ClientLane lane_{MakeAesGcm};
  netplay::SnapshotReceipts receipts_;
};

}  // namespace

std::unique_ptr<Link> WithDatagrams(std::unique_ptr<Link> stream) {
  return std::make_unique<DatagramLink>(std::move(stream));
}

}  // namespace tactus::bench
