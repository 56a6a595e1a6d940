// Why a stream ends.
#pragma once

#include <cstdint>
#include <string>

#include "sim/base/status.h"

namespace tactus::netplay {

enum class EndReason : uint8_t {
  kLeft,  // The client closed its side, or has had all that it asked for.
  kGone,
  kBadMessage,
  kWrongTypes,
  kTooFast,
  kNoHello,
  kNotReading,
  kNotAcknowledging,
  kRefused,  // The host has no such world, or no seat or room for it.
  kWorldEnded,
  kSilent,
  kReplaced,  // Another stream has resumed its seat.
  kDenied,    // Its credentials do not allow it, or no longer do.
  kNoMemory,  // The host is short of memory, and this stream is behind or needs too much.
};

struct Ending {
  EndReason reason = EndReason::kLeft;
  std::string message;
  // The gRPC code, if the reason does not settle it.
  ErrorCode code = ErrorCode::kOk;
};

}  // namespace tactus::netplay
