// The library's own WebSocket client, for docs/web-protocol.md. It goes through no proxy. tls.h has its TLS.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/status.h"

namespace tactus::capi {

struct WebSocketOptions {
  bool tls = false;
  // A name or an address. One of IPv6 has no brackets.
  std::string host;
  std::string port;
  // It starts with a slash.
  std::string path;
  // For the Authorization header, unless it is empty. It is visible ASCII.
  std::string token;
  // PEM text of those who may sign the server's certificate. Empty for those that the system trusts.
  std::string authorities;
};

// One connection, which a thread of its own opens, reads and writes. Only Leave blocks. Destroying it breaks
// the connection off at once, so that the server holds the seat.
class WebSocket {
 public:
  // Past either, it stops reading until Take, and the server sends less.
  static constexpr size_t kMaxWaitingMessages = 256;
  static constexpr size_t kMaxWaitingBytes = size_t{16} << 20;
  // A larger one ends the connection.
  static constexpr size_t kMaxMessageBytes = size_t{64} << 20;
  // With more than this on its way, CanSend is false.
  static constexpr size_t kMaxUnsentBytes = size_t{256} << 10;
  // For all that comes before the first message.
  static constexpr std::chrono::seconds kOpenTimeout{15};

  struct Message {
    std::string bytes;
    bool is_text = false;
    std::chrono::steady_clock::time_point arrived;
  };

  virtual ~WebSocket() = default;

  // Appends what has come. Once the connection is over and nothing more will come, it gives the cause:
  // kUnavailable if another attempt could succeed, and another code for a certificate or a request that is
  // refused.
  virtual std::optional<Status> Take(std::vector<Message>& messages) = 0;
  // False until it is open, and once it is over.
  virtual bool CanSend() const = 0;
  // The IP address that it connected to, of all that the host has. Empty until it is open.
  virtual std::string PeerAddress() const = 0;
  // One binary message. It is queued even if CanSend is false.
  virtual void Send(std::string bytes) = 0;
  // Sends what is queued and then the close code 1000, and waits for the server's answer.
  virtual Status Leave(std::chrono::milliseconds timeout) = 0;
};

// It offers the subprotocol tactus.v1. Any failure comes from Take.
std::unique_ptr<WebSocket> OpenWebSocket(WebSocketOptions options);

}  // namespace tactus::capi
