#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "services/host/clock.h"
#include "services/host/datagram_router.h"

namespace tactus::testing {

// What the network does to one client's datagrams, besides the client's own SimulatedNetwork.
struct UdpPath {
  // Gives how many copies of a packet arrive. Null for one of each.
  using Copies = std::function<int(std::string_view packet)>;
  Copies up;
  Copies down;
  // Another number is another address, as when a NAT forgets the client.
  uint8_t mapping = 0;
  // Towards the client, with a queue that has no end. 0 for no limit.
  int64_t bytes_per_second = 0;
};

// The server's UDP port, in memory.
class VirtualUdp final : public DatagramSocket {
 public:
  // One stream's socket at its client.
  struct Client {
    std::shared_ptr<UdpPath> path;
    // Takes each packet as it arrives.
    std::function<void(std::string packet)> receive;
  };

  VirtualUdp(const Clock& clock, DatagramRouter& router) : clock_(clock), router_(router) {}

  // Gives the number of its socket.
  size_t Connect(Client client);
  void SendUp(size_t socket, std::string_view packet);
  // From an address that no client has.
  void SendFromElsewhere(std::string_view packet);
  // What was sent to such addresses, and to those that clients no longer have.
  int64_t stray_bytes() const { return stray_bytes_; }

  // Hands over what is due. Returns whether anything was.
  bool Pump();

  void Send(const DatagramBatch& batch) override;
  void Poll() override {}

 private:
  struct Socket : Client {
    // When its link has carried all that it has been given.
    Instant free_at{};
  };

  const Clock& clock_;
  DatagramRouter& router_;
  // The first is nobody's.
  std::vector<Socket> sockets_{1};
  std::deque<std::pair<netplay::DatagramAddress, std::string>> up_;
  std::multimap<Instant, std::pair<size_t, std::string>> down_;
  int64_t stray_bytes_ = 0;
};

}  // namespace tactus::testing
