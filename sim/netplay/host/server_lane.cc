#include "sim/netplay/host/server_lane.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "sim/netplay/host/stream_bytes.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::netplay {
namespace {

constexpr int64_t kChallengesPerSecond = 20;
constexpr int64_t kChallengeBurst = 4;
// On a slow link, the less urgent ghosts wait rather than a snapshot take longer than this to send.
constexpr LaneTime kLongestSnapshot = std::chrono::milliseconds(70);
// A challenge has one byte of flags and the token, and any packet of a client's has its ticket and such a
// byte.
static_assert(sizeof(uint64_t) <= kTicketBytes);

LaneTime ToLaneTime(HostTime time) { return std::chrono::floor<LaneTime>(time); }

HostTime FromLaneTime(LaneTime time) {
  return time == kNoLaneTime ? kNoTime : HostTime(std::max(time, LaneTime()));
}

// Only the stream's transport can make lanes of them.
bool HasFields(const ClientMessage& message) {
  const auto* input = std::get_if<Input>(&message.body);
  const auto* command = std::get_if<PlayerCommand>(&message.body);
  return (input != nullptr && input->fields) || (command != nullptr && command->fields);
}

}  // namespace

ServerLane::ServerLane(Session& session, DatagramOffer offer, PacketProtection protection)
    : session_(session), offer_(std::move(offer)) {
  end_.SetKeys(std::move(protection));
  session_.RepeatAtEnd();
}

std::optional<Session::Action> ServerLane::NextAction(HostTime now) {
  if (behind_repeat_ && !is_writing_) {
    is_writing_ = true;
    return *std::exchange(behind_repeat_, std::nullopt);
  }
  const LaneTime time = ToLaneTime(now);
  if (end_.NeedsRepeat(time)) session_.RequestRepeat();
  while (true) {
    std::optional<Session::Action> action = session_.NextAction(now);
    auto* const message = action ? std::get_if<ServerMessage>(&*action) : nullptr;
    if (message == nullptr) return action;
    if (!Take(*message, time)) return Stream(std::move(*message), time);
  }
}

bool ServerLane::Take(ServerMessage& message, LaneTime now) {
  if (auto* welcome = std::get_if<Welcome>(&message); welcome != nullptr && !welcome->more)
    welcome->datagrams = std::exchange(offer_, std::nullopt);
  LaneSender& sender = end_.sender();
  bool taken = false;
  if (std::holds_alternative<Repeat>(message)) {
    taken = session_.ending() && !sender.has_unacknowledged();
  } else if (session_.ending() || !sender.path().is_up()) {
    return false;
  } else if (auto* part = std::get_if<SnapshotPart>(&message); part != nullptr && part->may_be_lost) {
    return TakeSnapshot(*part, now);
  } else if (!IsOrdered(message)) {
    taken = sender.SetPing(Encode(message));
  } else {
    // What is plainly too large is not encoded twice.
    taken = OwnBytes(message) <= OrderedOutbox::kMaxWaitingBytes && sender.AddOrdered(Encode(message), now);
  }
  if (taken) session_.OnWritten();
  return taken;
}

bool ServerLane::TakeSnapshot(SnapshotPart& part, LaneTime now) {
  constexpr size_t kMostOverhead = 48;
  if (part.packed.size() + kMostOverhead > kMaxLooseSnapshotBytes) return false;
  // Events must not be lost with it, so they go ahead as a part of their own.
  if (!part.events.empty() || part.missed_events != 0) {
    const SnapshotPart events{.sequence = part.sequence,
                              .epoch = part.epoch,
                              .more = true,
                              .events = part.events,
                              .missed_events = part.missed_events};
    if (!end_.sender().AddOrdered(Encode(events), now)) return false;
    part.events.clear();
    part.missed_events = 0;
  }
  end_.sender().SetSnapshot(Encode(std::move(part)));
  counts_.snapshot_bytes += std::ssize(encoded_);
  session_.OnWritten(GhostSender::Carriage::kMayBeLost);
  return true;
}

std::string_view ServerLane::Encode(const ServerMessage& message) {
  encoded_.clear();
  EncodeResponse(message, encoded_);
  return encoded_;
}

ServerMessage ServerLane::Stream(ServerMessage message, LaneTime now) {
  is_writing_ = true;
  end_.NoteStreamed(now);
  LaneSender& sender = end_.sender();
  if (std::holds_alternative<Repeat>(message)) return sender.TakeRepeat();
  if (!IsOrdered(message)) return message;
  Repeat repeat = sender.TakeRepeat();
  sender.CountStreamed();
  if (repeat.messages.empty()) return message;
  behind_repeat_ = std::move(message);
  return repeat;
}

void ServerLane::OnWritten() {
  is_writing_ = false;
  if (!behind_repeat_) session_.OnWritten();
}

void ServerLane::Receive(ClientMessage message, HostTime now) {
  if (auto* repeat = std::get_if<Repeat>(&message.body)) {
    EndIfBad(end_.inbox().ReceiveRepeat(std::exchange(*repeat, {}),
                                        [&](std::string_view bytes) { return Deliver(bytes, now); }));
  }
  if (IsOrdered(message)) end_.inbox().CountStreamed();
  Count(session_.Receive(std::move(message), now));
}

Status ServerLane::Deliver(std::string_view bytes, HostTime now) {
  TACTUS_ASSIGN_OR_RETURN(ClientMessage message, DecodeRequest(bytes));
  if (HasFields(message))
    return InvalidArgument("an input or a command in a datagram must have lanes, not fields");
  Count(session_.ReceiveAside(std::move(message), now));
  return {};
}

void ServerLane::Count(std::optional<InputFate> fate) {
  if (fate == InputFate::kLate) ++counts_.late_inputs;
  if (fate == InputFate::kDropped) ++counts_.dropped_inputs;
}

void ServerLane::EndIfBad(const Status& status) {
  if (!status.ok()) session_.End({EndReason::kBadMessage, status.message()});
}

DatagramFate ServerLane::ReceiveDatagram(const DatagramAddress& from, std::string_view packet,
                                         TokenFor token_for, HostTime now, Emit emit) {
  if (offer_ || session_.ending()) return DatagramFate::kNoStream;
  PacketBuffer buffer;
  const std::optional<PacketProtection::Opened> opened = end_.Open(packet, buffer);
  if (!opened) return DatagramFate::kForged;
  if (!end_.window().IsNew(opened->number)) return DatagramFate::kReplayed;
  const std::optional<Payload> payload = ReadPayload(opened->payload);
  if (!payload || payload->fragment) {
    if (from == address_) EndIfBad(InvalidArgument("the client sent a datagram that cannot be read"));
    return DatagramFate::kForged;
  }

  // Its number stays unused, so that a copy which wins the race from elsewhere does not put the real one out.
  if (from != address_) {
    if (opened->number < end_.window().newest()) return DatagramFate::kNewAddress;
    const uint64_t token = token_for(from);
    if (payload->token != token) {
      if (challenges_.Take(kChallengesPerSecond, kChallengeBurst, now))
        end_.Challenge(token, ToLaneTime(now), [&](std::string_view challenge) { emit(from, challenge); });
      return DatagramFate::kNewAddress;
    }
    address_ = from;
  }

  const int64_t rate = kPacketsPerSecond + 4 * int64_t{session_.world().content->settings().tick_rate};
  if (!packets_.Take(rate, /*burst=*/rate, now)) return DatagramFate::kTooFast;
  EndIfBad(end_.Accept(opened->number, *payload, ToLaneTime(now),
                       [&](std::string_view bytes) { return Deliver(bytes, now); }));
  if (payload->receipts) session_.ReceiveReceipts(*payload->receipts);
  if (payload->ping) counts_.round_trip = sender().path().round_trip();
  return DatagramFate::kAccepted;
}

void ServerLane::Flush(HostTime now, Emit emit) {
  if (!address_ || session_.ending()) return;
  const LaneTime time = ToLaneTime(now);
  if (time >= end_.NextFlush())
    end_.Flush({}, time, [&](std::string_view packet) { emit(*address_, packet); });
  const PathMonitor& path = sender().path();
  SnapshotPace pace;
  if (path.is_up()) {
    pace.not_before = path.IsBackedUp(time) ? kNoTime : FromLaneTime(path.rate().ready_at());
    pace.max_bytes = path.rate().BytesIn(kLongestSnapshot);
  }
  snapshots_held_until_ = pace.not_before;
  session_.PaceSnapshots(pace);
}

HostTime ServerLane::deadline() const {
  if (!address_ || session_.ending()) return kNoTime;
  const HostTime due = FromLaneTime(std::min(end_.NextFlush(), sender().NextTimeout()));
  // A tick has something for every client that is not held back, so what can wait for the next needs no
  // timer.
  const WorldStatus& world = session_.world();
  return due >= world.next_tick && snapshots_held_until_ <= world.next_tick && !world.is_held_back ? kNoTime
                                                                                                   : due;
}

ServerLane::Counts ServerLane::TakeCounts() {
  counts_.lost_packets = sender().path().lost() - counted_losses_;
  counts_.fallbacks = sender().fallbacks() - counted_fallbacks_;
  counted_losses_ = sender().path().lost();
  counted_fallbacks_ = sender().fallbacks();
  return std::exchange(counts_, {});
}

}  // namespace tactus::netplay
