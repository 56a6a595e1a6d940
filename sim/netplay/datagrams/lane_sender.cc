#include "sim/netplay/datagrams/lane_sender.h"

#include <algorithm>

#include "sim/netplay/datagrams/fragments.h"

namespace tactus::netplay {
namespace {

// The most that the numbers in front of a run take, and of a fragment.
constexpr size_t kRunOverhead = 9;
constexpr size_t kFragmentOverhead = 18;
constexpr size_t kMaxPingBytes = 64;
// From this many pieces on, a parity costs little enough to send on a clean path too.
constexpr size_t kPiecesWorthParity = 4;

}  // namespace

bool LaneSender::AddOrdered(std::string_view message, LaneTime now) {
  if (!path_.is_up() || !outbox_.HasRoom(message.size())) return false;
  if (outbox_.empty()) progress_at_ = now;
  outbox_.Add(message);
  next_run_ = LaneTime::min();
  sends_left_ = 1 + copies_;
  return true;
}

bool LaneSender::SetPing(std::string_view message) {
  if (!path_.is_up() || message.size() > kMaxPingBytes) return false;
  ping_ = message;
  ping_after_ = outbox_.count();
  return true;
}

bool LaneSender::SetSnapshot(std::string_view message) {
  if (!path_.is_up() || message.size() > kMaxLooseSnapshotBytes) return false;
  snapshot_ = message;
  snapshot_after_ = outbox_.count();
  return true;
}

LaneTime LaneSender::NextTimeout() const {
  const bool awaits = path_.is_up() && path_.awaited_since() != kNoLaneTime;
  // Packets can be answered while messages are not taken, as on a path that drops only large packets.
  return std::min(awaits ? path_.awaited_since() + path_.timeout() : kNoLaneTime,
                  outbox_.empty() || !path_.is_up() ? kNoLaneTime : progress_at_ + 2 * path_.timeout());
}

bool LaneSender::CheckTimeouts(LaneTime now) {
  if (now >= NextTimeout()) {
    path_.MarkDown();
    ++fallbacks_;
  }
  return !path_.is_up() && !outbox_.empty();
}

Repeat LaneSender::TakeRepeat() {
  next_run_ = kNoLaneTime;
  return outbox_.TakeRepeat();
}

bool LaneSender::OnAcknowledgement(const Acknowledgement& acknowledgement, LaneTime arrived) {
  if (acknowledgement.messages > outbox_.count()) return false;
  const bool was_up = path_.is_up();
  if (!path_.OnAcknowledgement(acknowledgement, arrived)) return false;
  if (outbox_.Acknowledge(acknowledgement.messages) || !was_up) progress_at_ = arrived;
  if (outbox_.empty()) next_run_ = kNoLaneTime;
  return true;
}

LaneTime LaneSender::NextProbe() const {
  if (!path_.is_up() || path_.awaited_since() == kNoLaneTime) return kNoLaneTime;
  return std::max(last_asked_, path_.awaited_since() + path_.round_trip()) + kResendInterval;
}

LaneTime LaneSender::NextSend() const {
  if (!ping_.empty() || !snapshot_.empty()) return LaneTime::min();
  if (!path_.is_up()) return kNoLaneTime;
  return std::min(NextProbe(), std::max(next_run_, path_.rate().ready_at()));
}

void LaneSender::Flush(Payload head, LaneTime now, Send send) {
  head.probe = !path_.is_up() || now >= NextProbe();
  if (!ping_.empty()) head.ping = LooseMessage{ping_after_, ping_};
  // A snapshot has waited for the rate already, and is of no use without the messages before it.
  if (path_.is_up() && !outbox_.empty() && (now >= path_.rate().ready_at() || !snapshot_.empty()))
    AddRuns(head, now, send);
  snapshot_.empty() ? SendAlone(head, now, send) : SendSnapshot(head, now, send);
  ping_.clear();
  snapshot_.clear();
}

void LaneSender::AddRuns(Payload& payload, LaneTime now, Send send) {
  MessageRun rest = outbox_.waiting();
  while (true) {
    payload.run = TakeFront(rest, kMaxPayloadBytes - SizeOf(payload) - kRunOverhead);
    if (rest.messages.empty()) break;
    SendAlone(payload, now, send);
    payload = {.acknowledgement = payload.acknowledgement};
  }
  sends_left_ = std::max(sends_left_ - 1, 0);
  next_run_ = now + (sends_left_ > 0 ? kCopyInterval : kResendInterval);
}

void LaneSender::SendSnapshot(const Payload& head, LaneTime now, Send send) {
  const size_t pieces = PieceCount(snapshot_.size());
  const bool with_parity = pieces >= kPiecesWorthParity || (pieces > 1 && path_.loss() > kNoticeableLoss);
  ++snapshots_;
  Payload payload = head;
  SplitSnapshot(snapshot_, with_parity, [&](size_t index, std::string_view piece) {
    if (index == 0 && SizeOf(head) + kFragmentOverhead + piece.size() > kMaxPayloadBytes) {
      SendAlone(head, now, send);
      payload = {};
    }
    payload.fragment = Fragment{snapshot_after_, snapshots_, snapshot_.size(), index, piece};
    SendAlone(payload, now, send);
    payload = {};
  });
}

size_t LaneSender::SizeOf(const Payload& payload) {
  encoded_.clear();
  WritePayload(payload, encoded_);
  return encoded_.size();
}

void LaneSender::SendAlone(const Payload& payload, LaneTime now, Send send) {
  encoded_.clear();
  WritePayload(payload, encoded_);
  const size_t bytes = send(encoded_);
  if (bytes == 0) return path_.MarkDown();
  path_.OnSent(bytes, payload.wants_acknowledgement(), now);
  if (payload.wants_acknowledgement()) last_asked_ = now;
}

}  // namespace tactus::netplay
