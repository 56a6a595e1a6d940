#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>

namespace tactus::e2e {

// A UDP port on loopback that passes one client's datagrams to a server and back, as a published port does.
class UdpRelay {
 public:
  // It takes a free port of `host`, which is an address in 127.0.0.0/8.
  explicit UdpRelay(const std::string& host = "127.0.0.1");
  UdpRelay(const UdpRelay&) = delete;
  UdpRelay& operator=(const UdpRelay&) = delete;
  ~UdpRelay();

  int port() const { return port_; }
  // `address` is 127.0.0.1:PORT. Until this call, the relay drops every datagram.
  void ForwardTo(const std::string& address);
  // Drops one in every `period` of the server's datagrams: all of them with 1, and none with 0.
  void DropOneIn(int period) { drop_period_ = period; }
  // How many datagrams it has passed to the server.
  int64_t forwarded() const { return forwarded_; }

 private:
  void Run();

  const int socket_;
  int port_ = 0;
  std::atomic<int> server_port_ = 0;
  std::atomic<int> drop_period_ = 0;
  std::atomic<int64_t> forwarded_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace tactus::e2e
