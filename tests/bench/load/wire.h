#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace tactus::bench {

enum class Protocol : uint8_t { kGrpc, kWebSocket };

// The low `size` bytes of `value`, highest first.
std::string BigEndian(uint64_t value, size_t size);

// One Play stream on a loopback connection of its own. It has only the framing, since a client library costs
// as much as the server does, and one core has to play for hundreds. Any failure ends the program.
class Wire {
 public:
  static constexpr std::string_view kPlayPath = "/tactus.v1.PlayService/Play";

  Wire(Protocol protocol, int port, std::string_view path = kPlayPath);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  int socket() const { return socket_; }

  // It must fit a short frame: 125 bytes on a WebSocket, and about 16 KiB on gRPC.
  void Send(std::string_view message) const;
  // Passes on the whole messages that have come, and returns how many bytes it read. It blocks unless the
  // socket is readable.
  size_t Receive(absl::FunctionRef<void(std::string_view)> take);

 private:
  void Write(std::string_view bytes) const;
  size_t ReadMore(size_t most);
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
