#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace tactus::bench {

enum class Protocol : uint8_t { kGrpc, kWebSocket };

// One Play stream on a loopback connection of its own. It has only the framing, since a client library costs
// as much as the server does, and one core has to play for hundreds. Any failure ends the program.
class Wire {
 public:
  Wire(Protocol protocol, int port);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  int socket() const { return socket_; }

  // At most 125 bytes.
  void Send(std::string_view message) const;
  // Passes on the whole messages that have come. It blocks unless the socket is readable.
  void Receive(absl::FunctionRef<void(std::string_view)> take);

 private:
  void Write(std::string_view bytes) const;
  void ReadMore();
  // These give the size of the frame that `bytes` starts with, or 0 if it is not whole.
  size_t TakeHttp2Frame(std::string_view bytes, absl::FunctionRef<void(std::string_view)> take);
  size_t TakeWebSocketFrame(std::string_view bytes, absl::FunctionRef<void(std::string_view)> take) const;

  const Protocol protocol_;
  const int socket_;
  std::string unread_;
  // The contents of HTTP/2's DATA frames.
  std::string data_;
};

}  // namespace tactus::bench
