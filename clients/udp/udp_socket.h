// The UDP socket of the native clients.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tactus::internal {

// A socket that talks to one server. One thread, which all such sockets of the process share, reads them, so
// each packet is timed as it comes and not when the game next looks. It reports no errors: a socket that does
// not work is a path that loses everything.
class UdpSocket {
 public:
  // It is called on that thread, and never once the socket has been destroyed. It must not use the socket.
  using OnPacket = std::function<void(std::string_view packet)>;

  virtual ~UdpSocket() = default;
  // It never blocks.
  virtual void Send(std::string_view packet) = 0;
};

// `host` is a name or an address. One of IPv6 has no brackets.
std::unique_ptr<UdpSocket> OpenUdpSocket(const std::string& host, uint16_t port,
                                         UdpSocket::OnPacket on_packet);

}  // namespace tactus::internal
