#include "sim/netplay/host/liveness.h"

#include <algorithm>

#include "sim/base/text.h"

namespace tactus::netplay {

void Liveness::OnWritten() {
  write_ = kNoTime;
  abort_.reset();
}

HostTime Liveness::deadline() const {
  return std::min({hello_, silence_, write_, window_, abort_.value_or(kNoTime)});
}

std::optional<Ending> Liveness::Check(int32_t window, HostTime now) const {
  using enum EndReason;
  if (now >= hello_) return Ending{kNoHello, Concat("no Hello came within ", timeouts_.hello.count(), " ms")};
  if (now >= silence_)
    return Ending{kSilent, Concat("the client sent nothing for ", timeouts_.silence.count(), " ms")};
  if (now >= write_)
    return Ending{kNotReading, Concat("the client read nothing for ", timeouts_.stall.count(), " ms")};
  if (now < window_) return std::nullopt;
  return Ending{kNotAcknowledging, Concat("the client left ", window, " snapshots unacknowledged for ",
                                          timeouts_.stall.count(), " ms")};
}

bool Liveness::ShouldAbort(HostTime now) {
  if (!abort_) abort_ = now + timeouts_.stall;
  if (now < *abort_) return false;
  abort_ = kNoTime;
  return true;
}

}  // namespace tactus::netplay
