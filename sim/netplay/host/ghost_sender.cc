#include "sim/netplay/host/ghost_sender.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "sim/base/text.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus::netplay {
namespace {

// Periods are the same for all clients with one rate, so that they share baselines.
HostTime StartOfNextPeriod(HostTime now, HostTime period) {
  return period == HostTime::zero() ? now : now - now % period + period;
}

}  // namespace

GhostSender::GhostSender(const Hello& hello, HostTime period, uint64_t max_snapshots)
    : maker_(hello), view_(hello.view), watching_(true), period_(period) {
  if (max_snapshots != 0) last_ = max_snapshots;
}

void GhostSender::Close() { last_ = std::max<uint64_t>(ordered_, 1); }

void GhostSender::Stop() {
  stopped_ = true;
  outbox_.clear();
  taken_ = waiting_bytes_ = 0;
  if (!making_) maker_.Forget();
}

void GhostSender::SetView(const View& view) {
  view_ = view;
  has_more_to_tell_ = true;
}

Status GhostSender::Acknowledge(uint64_t sequence) {
  if (sequence > sent_)
    return InvalidArgument(
        Concat("snapshot ", sequence, " was acknowledged, but the last one sent is ", sent_));
  acknowledged_ = std::max(acknowledged_, sequence);
  return {};
}

Status GhostSender::NoteReceipts(SnapshotReceipts receipts) {
  TACTUS_RETURN_IF_ERROR(Acknowledge(receipts.newest));
  receipts.ForEach([this](uint64_t sequence) { receipts_.Add(sequence); });
  return {};
}

bool GhostSender::window_is_full() const {
  return !watching_ && std::cmp_greater_equal(sent_ - acknowledged_, limits_.window);
}

HostTime GhostSender::DueFor(Version version, const WorldStatus& world) const {
  if (stopped_ || written_ != ordered_ || ordered_ == last_ || window_is_full()) return kNoTime;
  if (version != ordered_version_) return std::max(next_period_, pace_.not_before);
  if (!world.stands_still()) return kNoTime;  // The next tick is soon enough.
  const HostTime wanted = has_more_to_tell_ ? HostTime::zero() : wants_full_ ? next_full_ : kNoTime;
  return std::max({wanted, next_period_, next_repeat_, pace_.not_before});
}

SnapshotOrder GhostSender::TakeOrder(Version version, const WorldStatus& world, int64_t input_tick,
                                     HostTime now) {
  SnapshotOrder order{.view = view_, .full = wants_full_ && now >= next_full_, .input_tick = input_tick};
  if (!watching_) order.limits = limits_;
  order.max_bytes = pace_.max_bytes;
  order.receipts = receipts_;
  // Nothing would replace the last snapshot of a world that stands still. And a client that has lost a whole
  // window of them must get one.
  order.may_be_lost = !world.stands_still() && std::cmp_less(sent_ - receipts_.newest, limits_.window);
  if (order.full) {
    wants_full_ = false;
    next_full_ = now + std::chrono::milliseconds(limits_.full_state_interval_ms);
  }
  ++ordered_;
  making_ = true;
  ordered_version_ = version;
  has_more_to_tell_ = false;
  next_period_ = StartOfNextPeriod(now, period_);
  next_repeat_ = now + world.tick_length();
  return order;
}

void GhostSender::Deliver(Shipment shipment) {
  making_ = false;
  if (stopped_) return maker_.Forget();
  for (const ServerMessage& message : shipment.messages) waiting_bytes_ += OwnBytes(message);
  has_more_to_tell_ = has_more_to_tell_ || shipment.has_waiting_ghosts;
  outbox_ = std::move(shipment.messages);
  taken_ = 0;
}

ServerMessage GhostSender::Next() {
  ServerMessage message = std::move(outbox_[taken_++]);
  waiting_bytes_ -= OwnBytes(message);
  if (!HasNext()) ++sent_;
  return message;
}

void GhostSender::OnWritten(Carriage carriage) {
  if (written_ == sent_) return;
  written_ = sent_;
  if (carriage == Carriage::kReliable) {
    receipts_.Add(sent_);
  } else {
    acknowledged_ = sent_;  // The client may never hear of it, so it must not fill the window.
  }
}

}  // namespace tactus::netplay
