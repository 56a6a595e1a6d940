#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "clients/udp/udp_socket.h"

namespace tactus::capi {

// One stream's UDP socket. It keeps each datagram, with the time that it came, until the program next looks.
class TimedUdpSocket {
 public:
  // Past this, more datagrams are lost.
  static constexpr size_t kMaxWaitingDatagrams = 2048;

  struct Datagram {
    std::string bytes;
    std::chrono::steady_clock::time_point arrived;
  };

  // As OpenUdpSocket.
  TimedUdpSocket(const std::string& host, uint16_t port);

  // Replaces `datagrams` with those that have come, oldest first.
  void Take(std::vector<Datagram>& datagrams);
  void Send(std::string_view packet) { socket_->Send(packet); }

 private:
  void Keep(std::string_view packet);

  std::mutex mutex_;
  std::vector<Datagram> waiting_;
  // It comes last, since its thread uses the others until it is destroyed.
  const std::unique_ptr<internal::UdpSocket> socket_;
};

}  // namespace tactus::capi
