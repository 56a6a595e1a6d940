#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "sim/math/time_span.h"
#include "sim/netplay/messages.h"

namespace tactus::internal {

// A Play call on a connection of its own. gRPC's threads read and write; nothing here blocks but Wait and
// Close. Destroying it cancels the call.
class PlayStream {
 public:
  // Past either, it stops reading until Take, and the server sends less.
  static constexpr size_t kMaxWaitingMessages = 256;
  static constexpr size_t kMaxWaitingBytes = size_t{16} << 20;

  struct Arrival {
    netplay::ServerMessage message;
    // By Now.
    TimeSpan time;
  };
  struct Received {
    std::vector<Arrival> arrivals;
    // Set once the call is over and nothing more will come.
    std::optional<absl::Status> end;
  };

  static std::unique_ptr<PlayStream> Open(const std::string& address);
  virtual ~PlayStream() = default;

  // The time since it was opened.
  virtual TimeSpan Now() const = 0;
  virtual Received Take() = 0;
  // Until Take has something to give.
  virtual void Wait(std::chrono::milliseconds timeout) = 0;

  // False while the last batch is still being written, and once the call is over.
  virtual bool CanSend() const = 0;
  // Only if CanSend.
  virtual void Send(const std::vector<netplay::ClientMessage>& batch) = 0;

  // Closes the sending side, drops what comes, and gives the call's status. It cancels after the timeout.
  virtual absl::Status Close(std::chrono::milliseconds timeout) = 0;
  virtual void Cancel() = 0;

  virtual uint64_t bytes_received() const = 0;
  virtual uint64_t bytes_sent() const = 0;
};

}  // namespace tactus::internal
