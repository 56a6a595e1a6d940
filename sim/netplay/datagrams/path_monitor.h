#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "sim/netplay/datagrams/packet.h"
#include "sim/netplay/datagrams/send_rate.h"

namespace tactus::netplay {

// What one end learns from acknowledgements: whether its packets get through, how soon, and how many.
class PathMonitor {
 public:
  // The path is down once packets have had no answer for this long, on top of two round trips.
  static constexpr LaneTime kPatience = std::chrono::milliseconds(300);
  static constexpr int64_t kAllLost = 1'000'000;

  // For every packet, in the order of their numbers.
  void OnSent(size_t bytes, bool wants_acknowledgement, LaneTime now);
  // False if it names a packet that was never sent.
  bool OnAcknowledgement(const Acknowledgement& acknowledgement, LaneTime arrived);

  // An acknowledgement proves both directions. The path starts as down.
  bool is_up() const { return is_up_; }
  // It is up again once a later packet is acknowledged.
  void MarkDown();
  // Since when an answer has been due. kNoLaneTime if none is.
  LaneTime awaited_since() const { return awaited_since_; }
  LaneTime timeout() const { return 2 * round_trip() + 4 * deviation_ + kPatience; }

  // Smoothed; 0 before the first.
  LaneTime round_trip() const { return round_trip_.value_or(LaneTime()); }
  // Of the last few hundred packets, in millionths.
  int64_t loss() const { return loss_; }
  // Packets that were lost while the path was up. It never falls, though a late one may arrive after all.
  int64_t lost() const { return most_lost_; }
  const SendRate& rate() const { return rate_; }
  // Whether much is on its way and overdue, so that more would only wait in the same queue.
  bool IsBackedUp(LaneTime now) const;

 private:
  // Past this many with no answer, the oldest is forgotten.
  static constexpr size_t kMaxUnanswered = 4096;

  struct Sent {
    LaneTime time;
    int64_t bytes;
  };

  void NoteRoundTrip(LaneTime sample);
  void NoteLoss(int64_t packets, int64_t lost);

  // The last is numbered `sent_`.
  std::deque<Sent> unanswered_;
  int64_t unanswered_bytes_ = 0;
  uint64_t sent_ = 0;
  uint64_t last_wanting_answer_ = 0;
  LaneTime awaited_since_ = kNoLaneTime;
  Acknowledgement last_;

  bool is_up_ = false;
  uint64_t down_after_ = 0;

  std::optional<LaneTime> round_trip_;
  LaneTime deviation_{};
  int64_t loss_ = 0;
  int64_t loss_samples_ = 0;
  int64_t lost_ = 0;
  int64_t most_lost_ = 0;
  SendRate rate_;
};

}  // namespace tactus::netplay
