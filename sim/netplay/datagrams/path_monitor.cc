#include "sim/netplay/datagrams/path_monitor.h"

#include <algorithm>
#include <utility>

namespace tactus::netplay {
namespace {

// The loss is a mean over all packets so far, but over no fewer and no more than these.
constexpr int64_t kFewestLossSamples = 32;
constexpr int64_t kMostLossSamples = 256;
// So little cannot be the cause of a queue, and a small match has no more than this on its way.
constexpr int64_t kHarmlessBytes = 3 * kMaxPacketBytes;

}  // namespace

void PathMonitor::OnSent(size_t bytes, bool wants_acknowledgement, LaneTime now) {
  if (unanswered_.size() == kMaxUnanswered) {
    unanswered_bytes_ -= unanswered_.front().bytes;
    unanswered_.pop_front();
  }
  unanswered_bytes_ += static_cast<int64_t>(bytes);
  unanswered_.push_back({now, static_cast<int64_t>(bytes)});
  ++sent_;
  rate_.OnSent(bytes, now);
  if (!wants_acknowledgement) return;
  last_wanting_answer_ = sent_;
  awaited_since_ = std::min(awaited_since_, now);
}

bool PathMonitor::OnAcknowledgement(const Acknowledgement& acknowledgement, LaneTime arrived) {
  if (acknowledgement.newest > sent_ || acknowledgement.missing > acknowledgement.newest) return false;
  const uint64_t later = sent_ - acknowledgement.newest;
  if (later >= unanswered_.size()) return true;

  const Acknowledgement before = std::exchange(last_, acknowledgement);
  SendRate::Delivery delivery{
      .packets = static_cast<int64_t>(acknowledgement.newest - before.newest),
      .lost = static_cast<int64_t>(acknowledgement.missing) - static_cast<int64_t>(before.missing)};
  LaneTime sent_at{};
  for (; unanswered_.size() > later; unanswered_.pop_front()) {
    delivery.bytes += unanswered_.front().bytes;
    sent_at = unanswered_.front().time;
  }
  unanswered_bytes_ -= delivery.bytes;
  const std::chrono::milliseconds held(static_cast<int64_t>(acknowledgement.delay_ms));
  delivery.round_trip = std::max<LaneTime>(arrived - sent_at - held, {});
  NoteRoundTrip(delivery.round_trip);
  awaited_since_ = last_wanting_answer_ > acknowledgement.newest ? arrived : kNoLaneTime;

  if (is_up_) {
    NoteLoss(delivery.packets, delivery.lost);
    rate_.OnDelivery(delivery, arrived);
  } else if (acknowledgement.newest > down_after_) {
    is_up_ = true;
    rate_.Resume(arrived);
  }
  return true;
}

bool PathMonitor::IsBackedUp(LaneTime now) const {
  return unanswered_bytes_ > kHarmlessBytes &&
         now - unanswered_.front().time - 2 * SendRate::kQueueLimit > rate_.shortest_trip();
}

void PathMonitor::MarkDown() {
  is_up_ = false;
  down_after_ = sent_;
}

// As TCP does, in RFC 6298.
void PathMonitor::NoteRoundTrip(LaneTime sample) {
  const LaneTime mean = round_trip_.value_or(sample);
  deviation_ += (std::chrono::abs(sample - mean) - deviation_) / 4;
  round_trip_ = mean + (sample - mean) / 8;
}

// `lost` is negative if packets that counted as lost have come late.
void PathMonitor::NoteLoss(int64_t packets, int64_t lost) {
  lost_ += lost;
  most_lost_ = std::max(most_lost_, lost_);
  loss_samples_ = std::clamp(loss_samples_ + packets, kFewestLossSamples, kMostLossSamples);
  const int64_t change = (lost * kAllLost - packets * loss_) / std::max(loss_samples_, packets);
  loss_ = std::clamp<int64_t>(loss_ + change, 0, kAllLost);
}

}  // namespace tactus::netplay
