#include "tests/ops/udp_relay.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "absl/log/check.h"

namespace tactus::e2e {
namespace {

constexpr int kStopCheckMs = 20;

sockaddr_in AddressOf(const char* host, int port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(static_cast<uint16_t>(port))};
  CHECK(inet_pton(AF_INET, host, &address.sin_addr) == 1);
  return address;
}

}  // namespace

UdpRelay::UdpRelay(const std::string& host) : socket_(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = AddressOf(host.c_str(), 0);
  socklen_t size = sizeof address;
  PCHECK(bind(socket_, reinterpret_cast<sockaddr*>(&address), size) == 0);
  PCHECK(getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
  port_ = ntohs(address.sin_port);
  thread_ = std::thread([this] { Run(); });
}

UdpRelay::~UdpRelay() {
  stopping_ = true;
  thread_.join();
  close(socket_);
}

void UdpRelay::ForwardTo(const std::string& address) {
  server_port_ = std::stoi(address.substr(address.rfind(':') + 1));
}

void UdpRelay::Run() {
  std::array<char, 2048> bytes{};
  sockaddr_in client{};
  for (int64_t from_server = 0; !stopping_;) {
    pollfd watched{socket_, POLLIN, 0};
    if (poll(&watched, 1, kStopCheckMs) <= 0) continue;
    sockaddr_in from{};
    socklen_t from_size = sizeof from;
    const ssize_t size = recvfrom(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT,
                                  reinterpret_cast<sockaddr*>(&from), &from_size);
    const sockaddr_in server = AddressOf("127.0.0.1", server_port_);
    if (size < 0 || server.sin_port == 0) continue;
    const auto send_to = [&](const sockaddr_in& to) {
      sendto(socket_, bytes.data(), size, 0, reinterpret_cast<const sockaddr*>(&to), sizeof to);
    };
    if (from.sin_port == server.sin_port && from.sin_addr.s_addr == server.sin_addr.s_addr) {
      ++from_server;
      if (const int period = drop_period_; period == 0 || from_server % period != 0) send_to(client);
    } else {
      client = from;
      ++forwarded_;
      send_to(server);
    }
  }
}

}  // namespace tactus::e2e
