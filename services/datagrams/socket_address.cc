#include "services/datagrams/socket_address.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace tactus {
namespace {

// What a DatagramAddress holds. For IPv4, each field starts with the shorter form.
struct Ends {
  sockaddr_in6 peer{};
  // Zero unless the socket listens on every address.
  in6_addr local{};
  uint32_t has_local = 0;
};

template <class T>
void AddControl(msghdr& header, int level, int type, const T& value) {
  auto* const control =
      reinterpret_cast<cmsghdr*>(static_cast<char*>(header.msg_control) + header.msg_controllen);
  *control = {.cmsg_len = CMSG_LEN(sizeof value), .cmsg_level = level, .cmsg_type = type};
  std::memcpy(CMSG_DATA(control), &value, sizeof value);
  header.msg_controllen += CMSG_SPACE(sizeof value);
}

}  // namespace

void SocketAddress::PrepareToReceive(msghdr& header) {
  header.msg_name = &peer_;
  header.msg_namelen = sizeof peer_;
  header.msg_control = control_.data();
  header.msg_controllen = control_.size();
}

netplay::DatagramAddress SocketAddress::Received(const msghdr& header) const {
  Ends ends;
  std::memcpy(&ends.peer, &peer_, std::min<size_t>(header.msg_namelen, sizeof peer_));
  if (ends.peer.sin6_family == AF_INET6) ends.peer.sin6_flowinfo = 0;
  // The socket asks for no other control message.
  if (const cmsghdr* control = CMSG_FIRSTHDR(&header)) {
    const unsigned char* const data = CMSG_DATA(control);
    ends.has_local = 1;
    control->cmsg_level == IPPROTO_IPV6
        ? std::memcpy(&ends.local, data + offsetof(in6_pktinfo, ipi6_addr), sizeof(in6_addr))
        : std::memcpy(&ends.local, data + offsetof(in_pktinfo, ipi_spec_dst), sizeof(in_addr));
  }
  return std::bit_cast<netplay::DatagramAddress>(ends);
}

void SocketAddress::PrepareToSend(const netplay::DatagramAddress& to, size_t segment_bytes, msghdr& header) {
  const auto ends = std::bit_cast<Ends>(to);
  const bool is_six = ends.peer.sin6_family == AF_INET6;
  peer_ = ends.peer;
  header.msg_name = &peer_;
  header.msg_namelen = is_six ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
  header.msg_control = control_.data();
  header.msg_controllen = 0;
  if (ends.has_local != 0 && is_six) {
    AddControl(header, IPPROTO_IPV6, IPV6_PKTINFO, in6_pktinfo{.ipi6_addr = ends.local});
  } else if (ends.has_local != 0) {
    in_pktinfo info{};
    std::memcpy(&info.ipi_spec_dst, &ends.local, sizeof(in_addr));
    AddControl(header, IPPROTO_IP, IP_PKTINFO, info);
  }
  if (segment_bytes != 0) AddControl(header, IPPROTO_UDP, kUdpSegment, static_cast<uint16_t>(segment_bytes));
}

}  // namespace tactus
