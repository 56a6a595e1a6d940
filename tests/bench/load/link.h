#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "sim/netplay/messages.h"
#include "tests/bench/load/clients.h"
#include "tests/bench/load/wire.h"

namespace tactus::bench {

// Carries one player's messages to and from our server, by whatever transports.
class Link {
 public:
  using Take = absl::FunctionRef<void(const netplay::ServerMessage&)>;

  virtual ~Link() = default;

  // Those that it will ever read.
  virtual std::vector<int> sockets() const = 0;
  virtual void Send(netplay::ClientMessage message) = 0;
  // Reads from a socket that is readable, passes on the whole messages, and returns how many bytes it read.
  virtual size_t Receive(int socket, Take take) = 0;
  // Called after each round of sends, for a link that batches or repeats. Returns when to call it again.
  virtual Clock::time_point Flush(Clock::time_point /*now*/) { return Clock::time_point::max(); }
};

// A link that has only the Play stream.
std::unique_ptr<Link> ConnectStream(Protocol protocol, int port);
// Adds the real client's datagram lane to such a link.
std::unique_ptr<Link> WithDatagrams(std::unique_ptr<Link> stream);

}  // namespace tactus::bench
