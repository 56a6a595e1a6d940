#include "tests/netplay/virtual_udp.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/log/check.h"

namespace tactus::testing {
namespace {

netplay::DatagramAddress AddressOf(size_t socket, uint8_t mapping) {
  netplay::DatagramAddress address{};
  std::memcpy(address.data(), &socket, sizeof socket);
  address.back() = mapping;
  return address;
}

int CopiesOf(const UdpPath::Copies& copies, std::string_view packet) {
  CHECK_LE(packet.size(), 1200u);
  return copies ? copies(packet) : 1;
}

}  // namespace

size_t VirtualUdp::Connect(Client client) {
  sockets_.push_back({std::move(client)});
  return sockets_.size() - 1;
}

void VirtualUdp::SendUp(size_t socket, std::string_view packet) {
  const UdpPath& path = *sockets_[socket].path;
  for (int left = CopiesOf(path.up, packet); left > 0; --left)
    up_.emplace_back(AddressOf(socket, path.mapping), packet);
}

void VirtualUdp::SendFromElsewhere(std::string_view packet) { up_.emplace_back(AddressOf(0, 0), packet); }

void VirtualUdp::Send(const DatagramBatch& batch) {
  std::string_view bytes = batch.bytes;
  for (const auto& [to, size] : batch.packets) {
    const std::string_view packet = bytes.substr(0, size);
    bytes.remove_prefix(size);
    size_t number = 0;
    std::memcpy(&number, to.data(), sizeof number);
    Socket& socket = sockets_[number];
    if (number == 0 || to != AddressOf(number, socket.path->mapping)) {
      stray_bytes_ += std::ssize(packet);
      continue;
    }
    socket.free_at = std::max(socket.free_at, clock_.Now());
    if (const int64_t rate = socket.path->bytes_per_second; rate != 0)
      socket.free_at += Duration(std::chrono::seconds(size)) / rate;
    for (int left = CopiesOf(socket.path->down, packet); left > 0; --left)
      down_.emplace(socket.free_at, std::pair(number, std::string(packet)));
  }
}

bool VirtualUdp::Pump() {
  if (!up_.empty()) {
    const auto [from, packet] = std::move(up_.front());
    up_.pop_front();
    router_.Receive(from, packet);
    return true;
  }
  if (down_.empty() || down_.begin()->first > clock_.Now()) return false;
  auto [socket, packet] = std::move(down_.extract(down_.begin()).mapped());
  sockets_[socket].receive(std::move(packet));
  return true;
}

}  // namespace tactus::testing
