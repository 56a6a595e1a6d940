#include "sim/netplay/datagrams/lane_end.h"

#include <algorithm>

namespace tactus::netplay {

bool LaneEnd::NeedsRepeat(LaneTime now) {
  return sender_.CheckTimeouts(now) || (sender_.path().is_up() && now - streamed_at_ >= kStreamKeepAlive);
}

Status LaneEnd::Accept(uint64_t number, const Payload& payload, LaneTime arrived,
                       OrderedInbox::Deliver deliver) {
  if (number > window_.newest()) newest_arrived_ = arrived;
  window_.Add(number);
  if (payload.acknowledgement && !sender_.OnAcknowledgement(*payload.acknowledgement, arrived))
    return DataLoss("a datagram acknowledges more than was sent");
  // An end that is down answers every packet, since its answer is the probe that can bring it up.
  if (payload.wants_acknowledgement() || !sender_.path().is_up())
    acknowledge_at_ =
        std::min(acknowledge_at_, arrived + (payload.probe ? LaneTime() : kAcknowledgementDelay));

  if (payload.run) TACTUS_RETURN_IF_ERROR(inbox_.Receive(*payload.run, deliver));
  // A ping must not vouch for a stream that is stuck.
  if (payload.ping && payload.ping->after <= inbox_.count())
    TACTUS_RETURN_IF_ERROR(deliver(payload.ping->bytes));
  if (!payload.fragment) return {};
  TACTUS_ASSIGN_OR_RETURN(const std::optional<std::string_view> snapshot,
                          reassembler_.Add(*payload.fragment));
  // A snapshot comes at its place in the order, or not at all.
  return snapshot && payload.fragment->after == inbox_.count() ? deliver(*snapshot) : Status();
}

void LaneEnd::Flush(Payload extras, LaneTime now, EmitPacket emit) {
  if (window_.newest() != 0) {
    const auto delay =
        std::chrono::floor<std::chrono::milliseconds>(std::max(now - newest_arrived_, LaneTime()));
    extras.acknowledgement = Acknowledgement{window_.newest(), window_.missing(),
                                             static_cast<uint64_t>(delay.count()), inbox_.count()};
  }
  acknowledge_at_ = kNoLaneTime;
  sender_.Flush(extras, now, [&](std::string_view payload) { return Seal(payload, emit); });
}

void LaneEnd::Challenge(uint64_t token, LaneTime now, EmitPacket emit) {
  sender_.SendAlone({.token = token}, now, [&](std::string_view payload) { return Seal(payload, emit); });
}

size_t LaneEnd::Seal(std::string_view payload, EmitPacket emit) {
  PacketBuffer buffer;
  const std::optional<std::string_view> packet = protection_->Seal(payload, buffer);
  if (!packet) return 0;
  emit(*packet);
  return packet->size();
}

}  // namespace tactus::netplay
