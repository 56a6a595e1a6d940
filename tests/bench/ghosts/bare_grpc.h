// The least that gRPC and the kernel charge for streaming to clients: one thread that writes constant bytes
// to every stream at each tick, and echoes pings. None of Tactus is involved.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace tactus::bench {

// A message of this size is a ping. A stream's first message must have the size that it wants at each tick.
inline constexpr size_t kBarePingBytes = 16;

// Calls `listening` with HOST:PORT, and then serves for ever.
[[noreturn]] void ServeBareGrpc(int tick_rate, const std::function<void(const std::string&)>& listening);

// It has a connection of its own.
class BareClient {
 public:
  // It asks for this many bytes at each tick.
  static std::unique_ptr<BareClient> Connect(const std::string& address, size_t message_bytes,
                                             std::chrono::nanoseconds ping_interval);

  virtual ~BareClient() = default;

  // Sends a ping if one is due.
  virtual void Update() = 0;
  // Not counting the echoes.
  virtual uint64_t messages() const = 0;
};

}  // namespace tactus::bench
