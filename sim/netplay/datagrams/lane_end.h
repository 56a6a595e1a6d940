#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/netplay/datagrams/fragments.h"
#include "sim/netplay/datagrams/lane_sender.h"
#include "sim/netplay/datagrams/message_order.h"
#include "sim/netplay/datagrams/packet_protection.h"

namespace tactus::netplay {

// Takes one sealed packet to send. The bytes last only for the call.
using EmitPacket = FunctionRef<void(std::string_view packet)>;

// What the client's and the server's end of a datagram lane have in common. It has no socket and no clock,
// and knows messages only as bytes. It counts the stream's messages from the start, and has packets once it
// has keys.
class LaneEnd {
 public:
  // An acknowledgement waits this long for a packet to ride on.
  static constexpr LaneTime kAcknowledgementDelay = std::chrono::milliseconds(40);
  // A stream that has carried nothing for this long gets an empty Repeat, so that no proxy closes it as idle.
  static constexpr LaneTime kStreamKeepAlive = std::chrono::seconds(10);

  void SetKeys(PacketProtection protection) { protection_ = std::move(protection); }
  bool has_keys() const { return protection_.has_value(); }

  LaneSender& sender() { return sender_; }
  const LaneSender& sender() const { return sender_; }
  OrderedInbox& inbox() { return inbox_; }
  const ReplayWindow& window() const { return window_; }

  // Whether a Repeat should go on the stream now.
  bool NeedsRepeat(LaneTime now);
  // For every write to the stream.
  void NoteStreamed(LaneTime now) { streamed_at_ = now; }

  // As in PacketProtection. It needs the keys, and changes nothing.
  std::optional<PacketProtection::Opened> Open(std::string_view packet, PacketBuffer& buffer) {
    return protection_->Open(packet, buffer);
  }
  // For an authentic packet whose number is new. It delivers the messages that are due, in their order. An
  // error is the other end's fault, or comes from `deliver`.
  Status Accept(uint64_t number, const Payload& payload, LaneTime arrived, OrderedInbox::Deliver deliver);

  // When Flush should next be called, or kNoLaneTime.
  LaneTime NextFlush() const { return std::min(sender_.NextSend(), acknowledge_at_); }
  // Sends at least one packet, with the token and the receipts that `extras` has.
  void Flush(Payload extras, LaneTime now, EmitPacket emit);
  // Sends a packet with nothing but the token.
  void Challenge(uint64_t token, LaneTime now, EmitPacket emit);

 private:
  size_t Seal(std::string_view payload, EmitPacket emit);

  std::optional<PacketProtection> protection_;
  LaneSender sender_;
  LaneTime streamed_at_{};

  ReplayWindow window_;
  OrderedInbox inbox_;
  Reassembler reassembler_;
  LaneTime newest_arrived_{};
  LaneTime acknowledge_at_ = kNoLaneTime;
};

}  // namespace tactus::netplay
