#include "clients/c/native/timed_udp_socket.h"

namespace tactus::capi {

TimedUdpSocket::TimedUdpSocket(const std::string& host, uint16_t port)
    : socket_(internal::OpenUdpSocket(host, port, [this](std::string_view packet) { Keep(packet); })) {}

void TimedUdpSocket::Take(std::vector<Datagram>& datagrams) {
  datagrams.clear();
  const std::scoped_lock lock(mutex_);
  datagrams.swap(waiting_);
}

void TimedUdpSocket::Keep(std::string_view packet) {
  const auto arrived = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() < kMaxWaitingDatagrams) waiting_.push_back({std::string(packet), arrived});
}

}  // namespace tactus::capi
