#include "sim/netplay/datagrams/send_rate.h"

#include <algorithm>
#include <utility>

namespace tactus::netplay {
namespace {

using std::chrono::milliseconds;

constexpr LaneTime kSecond = std::chrono::seconds(1);
// Long enough for its shortest trip to have escaped the jitter.
constexpr LaneTime kRound = milliseconds(200);
constexpr LaneTime kPeriod = std::chrono::seconds(10);
// How much unused time counts towards a burst.
constexpr LaneTime kBurst = milliseconds(50);
// A smaller change of the queue is noise.
constexpr LaneTime kSteady = milliseconds(5);
// A link with little buffer shows no queue, and drops instead. Random loss is rarely this heavy.
constexpr int64_t kHeavyLossPercent = 30;
constexpr int64_t kFewestLosses = 5;

}  // namespace

void SendRate::OnSent(size_t bytes, LaneTime now) {
  round_.sent_bytes += static_cast<int64_t>(bytes);
  paid_at_ = std::max(paid_at_, now - kBurst) + kSecond * static_cast<int64_t>(bytes) / rate_;
}

std::optional<size_t> SendRate::BytesIn(LaneTime span) const {
  return rate_ < kFirst ? std::optional(static_cast<size_t>(rate_ * span / kSecond)) : std::nullopt;
}

void SendRate::OnDelivery(const Delivery& delivery, LaneTime now) {
  round_.shortest_trip = std::min(round_.shortest_trip, delivery.round_trip);
  round_.packets += delivery.packets;
  round_.lost += delivery.lost;
  round_.bytes += delivery.bytes;
  if (now - round_.start < kRound) return;
  Decide(now);
  Resume(now);
}

LaneTime SendRate::MeasureQueue(LaneTime now) {
  if (now >= period_end_) {
    shortest_before_ = std::exchange(shortest_, kNoLaneTime);
    period_end_ = now + kPeriod;
  }
  shortest_ = std::min(shortest_, round_.shortest_trip);
  return round_.shortest_trip - shortest_trip();
}

void SendRate::Decide(LaneTime now) {
  const LaneTime queue = MeasureQueue(now);
  const LaneTime growth = queue - std::exchange(last_queue_, queue);
  const int64_t lost = std::clamp<int64_t>(round_.lost, 0, round_.packets);
  const bool drops = lost >= kFewestLosses && lost * 100 > round_.packets * kHeavyLossPercent;
  // Otherwise the queue is of other traffic, such as a large state on the stream.
  const bool is_the_cause =
      std::max(round_.sent_bytes, round_.bytes) * kSecond / (now - round_.start) > kLeast;
  if (is_the_cause && (drops || (queue > kQueueLimit && growth > kSteady))) {
    const int64_t arrived = round_.bytes * (round_.packets - lost) / round_.packets;
    const int64_t delivered = arrived * kSecond / (now - round_.start);
    // The longer the queue, the more of the path is left to drain it.
    const int64_t percent = std::clamp<int64_t>(100 - 100 * queue / kSecond, 25, 85);
    rate_ = std::min(rate_, delivered * percent / 100);
  } else if (queue <= kQueueLimit || growth > -kSteady) {
    rate_ += rate_ / 12;
  }
  rate_ = std::clamp(rate_, kLeast, kMost);
}

}  // namespace tactus::netplay
