#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/netplay/datagrams/packet.h"

namespace tactus::netplay {

// How fast one end may send. It goes by delay: once a queue grows on the path, the rate falls below what the
// path has been delivering, until the queue has drained. Scattered loss, as on a radio link, does not lower
// it.
class SendRate {
 public:
  // In bytes a second. A small match needs less than the least, and so is never held back.
  static constexpr int64_t kLeast = 12'000;
  static constexpr int64_t kFirst = 1'000'000;
  static constexpr int64_t kMost = 16'000'000;
  // A round trip that is this much above the path's shortest shows a queue.
  static constexpr LaneTime kQueueLimit = std::chrono::milliseconds(50);

  // What one acknowledgement has covered for the first time.
  struct Delivery {
    LaneTime round_trip{};
    int64_t packets = 0;
    int64_t lost = 0;
    // Of all those packets.
    int64_t bytes = 0;
  };

  void OnSent(size_t bytes, LaneTime now);
  void OnDelivery(const Delivery& delivery, LaneTime now);
  // After a time in which the path did not work, which says nothing of its speed.
  void Resume(LaneTime now) { round_ = {.start = now}; }

  // When more may be sent.
  LaneTime ready_at() const { return paid_at_; }
  // How much takes this long to send. Empty unless the path has proved to be slower than kFirst.
  std::optional<size_t> BytesIn(LaneTime span) const;
  // The round trip of the path with no queue. kNoLaneTime until it is known.
  LaneTime shortest_trip() const { return std::min(shortest_, shortest_before_); }

 private:
  // The deliveries that one decision is made from.
  struct Round {
    LaneTime start{};
    LaneTime shortest_trip = kNoLaneTime;
    int64_t packets = 0;
    int64_t lost = 0;
    int64_t bytes = 0;
    int64_t sent_bytes = 0;
  };

  void Decide(LaneTime now);
  // Notes the round's shortest trip, and gives how far that is above the path's.
  LaneTime MeasureQueue(LaneTime now);

  int64_t rate_ = kFirst;
  LaneTime paid_at_ = LaneTime::min();
  Round round_;
  LaneTime last_queue_{};
  // The shortest round trips of this period and of the last. A route can change, so older ones are forgotten.
  LaneTime shortest_ = kNoLaneTime;
  LaneTime shortest_before_ = kNoLaneTime;
  LaneTime period_end_ = LaneTime::min();
};

}  // namespace tactus::netplay
