#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "services/host/datagram_router.h"
#include "tests/chaos/machine/kernel.h"
#include "tests/chaos/plan.h"

namespace tactus::chaos {

// One server's UDP port, and the paths between it and its clients. They lose, repeat and reorder packets.
class Udp final : public DatagramSocket {
 public:
  // One stream's.
  struct Path {
    // Nothing gets through before then.
    Duration up_blocked_until{};
    Duration down_blocked_until{};
    // Another number is another address.
    uint8_t mapping = 0;
    // On their way to the client, by when they arrive.
    std::multimap<Duration, std::string> down;
  };

  explicit Udp(const Plan& plan) : plan_(plan) {}

  // Gives the number of a new path.
  size_t Connect();
  Path& path(size_t number) { return paths_[number]; }
  void SendUp(size_t path, std::string_view packet);

  // Reads the port, on the calling thread, until Close.
  void Serve(DatagramRouter& router);
  void Close();

  void Send(const DatagramBatch& batch) override;
  void Poll() override;

 private:
  // Adds as many copies as arrive.
  template <class Packet>
  void Carry(const Packet& packet, Duration blocked_until, std::multimap<Duration, Packet>& way) const;

  const Plan& plan_;
  std::deque<Path> paths_;
  std::multimap<Duration, std::pair<netplay::DatagramAddress, std::string>> up_;
  // Null unless it is being served.
  DatagramRouter* router_ = nullptr;
  bool closed_ = false;
};

}  // namespace tactus::chaos
