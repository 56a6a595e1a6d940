#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/host/datagram_router.h"

namespace tactus {

// The server's UDP socket. Workers read it just before each tick. Its own thread reads it in between, but
// while packets keep coming it wakes only once in kGathering, since a wake-up costs more than a packet.
class UdpPort : public DatagramSocket {
 public:
  static constexpr std::chrono::milliseconds kGathering{4};

  // `listen` is HOST:PORT, and port 0 takes any free one. The router must outlive it.
  static absl::StatusOr<std::unique_ptr<UdpPort>> Open(const std::string& listen, DatagramRouter& router);

  virtual int port() const = 0;
  // Ends its own thread. It can still send, and be polled.
  virtual void StopReading() = 0;
};

}  // namespace tactus
