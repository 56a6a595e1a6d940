#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "clients/cpp/credentials.h"
#include "sim/math/time_span.h"
#include "sim/netplay/messages.h"

namespace tactus::internal {

inline std::chrono::milliseconds CeilMilliseconds(TimeSpan span) {
  return std::chrono::milliseconds((span.ToSeconds() * 1000).FloorToInt() + 1);
}

// The time of every real dialer.
TimeSpan SteadyNow();

// One Play call, with its datagrams. Nothing here blocks but Wait and Close. Destroying it cancels the call.
class PlayStream {
 public:
  // Past either, it stops reading until Take, and the server sends less.
  static constexpr size_t kMaxWaitingMessages = 256;
  static constexpr size_t kMaxWaitingBytes = size_t{16} << 20;

  // Past this, more datagrams are lost.
  static constexpr size_t kMaxWaitingDatagrams = 2048;

  struct Datagram {
    std::string packet;
    // By Dialer::Now.
    TimeSpan time;
  };
  struct Arrival {
    netplay::ServerMessage message;
    // By Dialer::Now.
    TimeSpan time;
  };
  struct Received {
    std::vector<Arrival> arrivals;
    // Set once the call is over and nothing more will come.
    std::optional<absl::Status> end;
    std::vector<Datagram> datagrams;
  };

  virtual ~PlayStream() = default;

  virtual Received Take() = 0;
  // Until Take has something to give.
  virtual void Wait(std::chrono::milliseconds timeout) = 0;

  // False while the last batch is still being written, and once the call is over.
  virtual bool CanSend() const = 0;
  // It is queued even if CanSend is false, so a caller that goes on must ask that first.
  virtual void Send(std::vector<netplay::ClientMessage> batch) = 0;

  // Closes the sending side, drops what comes, and gives the call's status. It cancels after the timeout.
  virtual absl::Status Close(std::chrono::milliseconds timeout) = 0;
  virtual void Cancel() = 0;

  // The target is the same in every call. A transport that has no datagrams loses them.
  virtual void SendDatagram(const netplay::DatagramTarget& /*target*/, std::string_view /*packet*/) {}

  virtual uint64_t bytes_received() const = 0;
  virtual uint64_t bytes_sent() const = 0;
};

// Opens one client's streams, and keeps its time.
class Dialer {
 public:
  virtual ~Dialer() = default;

  virtual TimeSpan Now() const = 0;
  virtual void Sleep(std::chrono::milliseconds duration) = 0;
  // `redirect` is the HOST:PORT of a server that was said to have the world, or empty for the first address.
  virtual std::unique_ptr<PlayStream> Dial(const std::string& redirect) = 0;
  // For the jitter of the pauses between attempts.
  virtual uint64_t NewSeed() = 0;
};

// One that keeps real time.
class RealDialer : public Dialer {
 public:
  TimeSpan Now() const final { return SteadyNow(); }
  void Sleep(std::chrono::milliseconds duration) final;
  uint64_t NewSeed() final;
};

// Each stream is on a connection of its own, which gRPC's threads read and write.
std::unique_ptr<Dialer> GrpcDialer(std::string address, Credentials credentials = {});

}  // namespace tactus::internal
