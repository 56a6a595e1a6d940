// The least that gRPC and the kernel charge for streaming to clients: one thread that writes constant bytes
// to every stream at each tick, and echoes pings. None of Tactus is involved.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace tactus::bench {

// A message of this size is a ping. A stream's first message must have the size that it wants at each tick.
inline constexpr size_t kBarePingBytes = 16;

// Calls `listening` with HOST:PORT, and then serves for ever.
[[noreturn]] void ServeBareGrpc(int tick_rate, const std::function<void(const std::string&)>& listening);

}  // namespace tactus::bench
