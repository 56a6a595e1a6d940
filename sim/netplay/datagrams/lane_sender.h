#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/netplay/datagrams/message_order.h"
#include "sim/netplay/datagrams/packet.h"
#include "sim/netplay/datagrams/path_monitor.h"

namespace tactus::netplay {

// Decides what one end of a lane puts into packets, and when. Every packet repeats the ordered messages that
// are not yet acknowledged, so a loss costs no round trip.
class LaneSender {
 public:
  // With nothing new to send, what is unacknowledged goes again this often.
  static constexpr LaneTime kResendInterval = std::chrono::milliseconds(50);
  // The least time between the copies of SetCopies.
  static constexpr LaneTime kCopyInterval = std::chrono::milliseconds(8);
  // A loss above this many millionths is worth sending more for.
  static constexpr int64_t kNoticeableLoss = 1000;

  // Seals and sends a payload. Gives the packet's size, or 0 if no packet can be made any more.
  using Send = FunctionRef<size_t(std::string_view payload)>;

  const PathMonitor& path() const { return path_; }
  // How often the path has gone down.
  int64_t fallbacks() const { return fallbacks_; }

  // Each returns false, and does nothing, if the message must go on the stream. Only the newest ping and the
  // newest snapshot wait.
  bool AddOrdered(std::string_view message, LaneTime now);
  bool SetPing(std::string_view message);
  bool SetSnapshot(std::string_view message);
  // New ordered messages go this many more times, without waiting for a next packet.
  void SetCopies(int copies) { copies_ = copies; }

  // Gives up on a path that does not answer. Returns whether TakeRepeat should now go on the stream.
  bool CheckTimeouts(LaneTime now);
  bool has_unacknowledged() const { return !outbox_.empty(); }
  // As in OrderedOutbox.
  Repeat TakeRepeat();
  void CountStreamed() { outbox_.CountStreamed(); }

  // False if it tells of more than was sent.
  bool OnAcknowledgement(const Acknowledgement& acknowledgement, LaneTime arrived);

  // When Flush has something of the sender's own to send, or kNoLaneTime.
  LaneTime NextSend() const;
  // When CheckTimeouts can next act, or kNoLaneTime.
  LaneTime NextTimeout() const;
  // Sends at least one packet. `head` has what the receiving side of this end has to say.
  void Flush(Payload head, LaneTime now, Send send);
  // Sends a packet with nothing but this.
  void SendAlone(const Payload& payload, LaneTime now, Send send);

 private:
  // When an unanswered packet should be followed by a probe.
  LaneTime NextProbe() const;
  // Sends all the packets of the ordered messages but the last, whose run it leaves in `payload`.
  void AddRuns(Payload& payload, LaneTime now, Send send);
  void SendSnapshot(const Payload& head, LaneTime now, Send send);
  size_t SizeOf(const Payload& payload);

  PathMonitor path_;
  int64_t fallbacks_ = 0;
  LaneTime last_asked_{};

  OrderedOutbox outbox_;
  // When the ordered messages go next, and when the other end last took one.
  LaneTime next_run_ = kNoLaneTime;
  LaneTime progress_at_{};
  int copies_ = 0;
  int sends_left_ = 0;

  // Each is empty if none waits, and follows this many ordered messages.
  std::string ping_;
  uint64_t ping_after_ = 0;
  std::string snapshot_;
  uint64_t snapshot_after_ = 0;
  uint64_t snapshots_ = 0;

  // Reused.
  std::string encoded_;
};

}  // namespace tactus::netplay
