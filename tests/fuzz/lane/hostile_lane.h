#pragma once

#include <cstdint>
#include <string_view>

namespace tactus::test {

struct LaneOutcome {
  // By the end.
  uint64_t snapshots = 0;
  bool uses_datagrams = false;
  bool has_ended = false;
};

// Plays a short match between both ends of a datagram lane. Each four bytes of the input say what befalls one
// packet: it is lost, repeated or held back, or it is opened, changed and sealed again, as only an end that
// has the keys could. Either end may give up, but neither may crash or send a packet that is too large.
LaneOutcome PlayOnHostileLane(std::string_view input);

}  // namespace tactus::test
