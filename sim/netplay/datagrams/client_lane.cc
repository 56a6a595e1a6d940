#include "sim/netplay/datagrams/client_lane.h"

#include <algorithm>
#include <utility>

#include "sim/math/wide.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::netplay {
namespace {

// The pause between probes of a path that is down grows by the first each time, up to the second.
constexpr LaneTime kFirstProbePause = std::chrono::milliseconds(50);
constexpr LaneTime kLongestProbePause = std::chrono::seconds(1);
// In millionths. Above it, two packets in a row are lost too often.
constexpr int64_t kHeavyLoss = 25'000;

LaneTime ToLaneTime(TimeSpan time) {
  return LaneTime(MulDiv(time.raw(), LaneTime::period::den, TimeSpan::kUnitsPerSecond));
}

// Rounded up.
TimeSpan ToTimeSpan(LaneTime time) {
  if (time == kNoLaneTime) return TimeSpan::Max();
  if (time == LaneTime::min()) return TimeSpan::Min();
  return TimeSpan::FromRaw(MulDiv(time.count() + 1, TimeSpan::kUnitsPerSecond, LaneTime::period::den));
}

}  // namespace

int ClientLane::copies() const {
  const int64_t loss = is_up() ? sender().path().loss() : 0;
  return loss > kHeavyLoss ? 2 : loss > LaneSender::kNoticeableLoss ? 1 : 0;
}

Status ClientLane::DeliverEncoded(std::string_view bytes, Deliver deliver) {
  TACTUS_ASSIGN_OR_RETURN(std::optional<ServerMessage> message, DecodeResponse(bytes));
  return message ? deliver(*message) : Status();
}

Status ClientLane::Receive(ServerMessage& message, Deliver deliver) {
  if (const auto* repeat = std::get_if<Repeat>(&message))
    return end_.inbox().ReceiveRepeat(*repeat,
                                      [&](std::string_view bytes) { return DeliverEncoded(bytes, deliver); });
  if (IsOrdered(message)) end_.inbox().CountStreamed();
  if (const auto* welcome = std::get_if<Welcome>(&message); welcome != nullptr && welcome->datagrams)
    TakeOffer(*welcome->datagrams);
  return deliver(message);
}

void ClientLane::TakeOffer(const DatagramOffer& offer) {
  if (end_.has_keys() || offer.target.port == 0 || offer.target.port > UINT16_MAX) return;
  std::optional<PacketProtection> protection =
      PacketProtection::Create(PacketProtection::Side::kClient, offer, make_cipher_);
  if (!protection) return;
  end_.SetKeys(*std::move(protection));
  target_ = offer.target;
}

Status ClientLane::ReceiveDatagram(std::string_view packet, TimeSpan arrived, Deliver deliver) {
  if (!end_.has_keys()) return {};
  PacketBuffer buffer;
  const std::optional<PacketProtection::Opened> opened = end_.Open(packet, buffer);
  if (!opened || !end_.window().IsNew(opened->number)) return {};
  const std::optional<Payload> payload = ReadPayload(opened->payload);
  if (!payload) return DataLoss("the server sent a datagram that cannot be read");
  if (payload->token) token_ = payload->token;
  return end_.Accept(opened->number, *payload, ToLaneTime(arrived),
                     [&](std::string_view bytes) { return DeliverEncoded(bytes, deliver); });
}

std::vector<ClientMessage> ClientLane::Route(std::vector<ClientMessage> messages, TimeSpan now) {
  const LaneTime time = ToLaneTime(now);
  std::vector<ClientMessage> stream;
  if (end_.NeedsRepeat(time)) stream.push_back({.body = end_.sender().TakeRepeat()});
  end_.sender().SetCopies(copies());
  for (ClientMessage& message : messages) {
    if (!Take(message, time)) Stream(std::move(message), stream);
  }
  if (!stream.empty()) end_.NoteStreamed(time);
  return stream;
}

std::vector<ClientMessage> ClientLane::RouteLast(std::vector<ClientMessage> messages) {
  std::vector<ClientMessage> stream;
  if (end_.sender().has_unacknowledged()) stream.push_back({.body = end_.sender().TakeRepeat()});
  for (ClientMessage& message : messages) Stream(std::move(message), stream);
  return stream;
}

bool ClientLane::Take(const ClientMessage& message, LaneTime now) {
  if (!is_up()) return false;
  encoded_.clear();
  EncodeRequest(message, encoded_);
  return IsOrdered(message) ? end_.sender().AddOrdered(encoded_, now) : end_.sender().SetPing(encoded_);
}

void ClientLane::Stream(ClientMessage message, std::vector<ClientMessage>& stream) {
  if (auto* hello = std::get_if<Hello>(&message.body)) hello->wants_datagrams = true;
  if (IsOrdered(message)) {
    if (end_.sender().has_unacknowledged()) stream.push_back({.body = end_.sender().TakeRepeat()});
    end_.sender().CountStreamed();
  }
  stream.push_back(std::move(message));
}

void ClientLane::Flush(SnapshotReceipts receipts, TimeSpan now, EmitPacket emit) {
  if (!end_.has_keys()) return;
  const LaneTime time = ToLaneTime(now);
  if (is_up()) {
    next_probe_ = LaneTime::min();
    probe_pause_ = {};
  }
  const bool probes = !is_up() && time >= next_probe_;
  const bool has_new_receipts = is_up() && receipts != sent_receipts_;
  if (!probes && !has_new_receipts && !token_ && time < end_.NextFlush()) return;
  if (probes) {
    probe_pause_ = std::min(probe_pause_ + kFirstProbePause, kLongestProbePause);
    next_probe_ = time + probe_pause_;
  }
  sent_receipts_ = receipts;
  end_.Flush({.token = std::exchange(token_, std::nullopt),
              .receipts = receipts.newest == 0 ? std::nullopt : std::optional(receipts)},
             time, emit);
}

TimeSpan ClientLane::NextDue() const {
  if (!end_.has_keys()) return TimeSpan::Max();
  return ToTimeSpan(
      std::min({end_.NextFlush(), sender().NextTimeout(), is_up() ? kNoLaneTime : next_probe_}));
}

}  // namespace tactus::netplay
