#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/netplay/host/server_lane.h"

namespace tactus {

// UDP_SEGMENT, which older C libraries lack.
inline constexpr int kUdpSegment = 103;

// The two ends of a datagram, in the forms that recvmsg gives and sendmsg takes. A socket that listens on
// every address must answer from the one that the client sent to, or the client would not take the answer.
class SocketAddress {
 public:
  // Points the header at this object, for recvmsg to fill in.
  void PrepareToReceive(msghdr& header);
  // Of the header that recvmsg has filled in.
  netplay::DatagramAddress Received(const msghdr& header) const;
  // Points the header at this object, for sendmsg. With `segment_bytes`, the kernel cuts what is sent into
  // packets of that size.
  void PrepareToSend(const netplay::DatagramAddress& to, size_t segment_bytes, msghdr& header);

 private:
  sockaddr_in6 peer_{};
  alignas(
      cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo)) + CMSG_SPACE(sizeof(uint16_t))> control_{};
};

}  // namespace tactus
