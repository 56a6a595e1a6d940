#pragma once

#include <cstdint>
#include <optional>

#include "sim/netplay/host/ending.h"
#include "sim/netplay/host/host_time.h"

namespace tactus::netplay {

// The deadlines by which one client must speak, read and acknowledge.
class Liveness {
 public:
  explicit Liveness(const Timeouts& timeouts) : timeouts_(timeouts) {}

  const Timeouts& timeouts() const { return timeouts_; }

  void AwaitHello(HostTime now) { hello_ = now + timeouts_.hello; }
  void OnHello() { hello_ = kNoTime; }
  // For a client that has promised heartbeats.
  void OnHeard(HostTime now) { silence_ = now + timeouts_.silence; }
  void StopListening() { silence_ = kNoTime; }
  void OnWrite(HostTime now) { write_ = now + timeouts_.stall; }
  void OnWritten();
  void OnWindowFull(HostTime now) { window_ = now + timeouts_.stall; }
  void OnWindowOpen() { window_ = kNoTime; }
  // The stream has ended, so only ShouldAbort is left.
  void Stop() { hello_ = silence_ = write_ = window_ = kNoTime; }

  // The earliest, or kNoTime.
  HostTime deadline() const;
  // Why the stream must end, if a deadline has passed. `window` is for the message.
  std::optional<Ending> Check(int32_t window, HostTime now) const;
  // For an ended stream with a write in flight. The first call starts a last wait, and it is true once, when
  // that is over.
  bool ShouldAbort(HostTime now);

 private:
  Timeouts timeouts_;
  HostTime hello_ = kNoTime;
  HostTime silence_ = kNoTime;
  HostTime write_ = kNoTime;
  HostTime window_ = kNoTime;
  // Empty until the last wait starts, and kNoTime after it.
  std::optional<HostTime> abort_;
};

}  // namespace tactus::netplay
