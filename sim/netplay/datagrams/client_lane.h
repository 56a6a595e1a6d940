#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/math/time_span.h"
#include "sim/netplay/datagrams/lane_end.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// The client's end of one stream's datagram lane. It stands between a session and its two sockets, and the
// session sees every message once and in order, but for lost pongs and snapshots. Any error ends the stream.
class ClientLane {
 public:
  // It can move from the message.
  using Deliver = FunctionRef<Status(ServerMessage&)>;

  explicit ClientLane(CipherMaker make_cipher) : make_cipher_(make_cipher) {}

  // Where its packets go. Empty until a Welcome has offered a lane that it can use.
  const std::optional<DatagramTarget>& target() const { return target_; }
  // Whether messages go by datagram at present.
  bool is_up() const { return end_.sender().path().is_up(); }
  const LaneSender& sender() const { return end_.sender(); }
  // How much later than its first packet the last copy of an input can leave, in packets.
  int copies() const;

  // For every message of the stream.
  Status Receive(ServerMessage& message, Deliver deliver);
  // It ignores a packet that is not the server's, or that it has had.
  Status ReceiveDatagram(std::string_view packet, TimeSpan arrived, Deliver deliver);

  // Takes all that the session sends, and gives what must go on the stream.
  std::vector<ClientMessage> Route(std::vector<ClientMessage> messages, TimeSpan now);
  // As Route, for the last messages. All that is not acknowledged goes on the stream with them.
  std::vector<ClientMessage> RouteLast(std::vector<ClientMessage> messages);
  // Sends the packets that are due, if any are.
  void Flush(SnapshotReceipts receipts, TimeSpan now, EmitPacket emit);
  // When Route or Flush can next have something to give.
  TimeSpan NextDue() const;

 private:
  static Status DeliverEncoded(std::string_view bytes, Deliver deliver);
  void TakeOffer(const DatagramOffer& offer);
  // Returns whether the lane has taken the message.
  bool Take(const ClientMessage& message, LaneTime now);
  void Stream(ClientMessage message, std::vector<ClientMessage>& stream);

  CipherMaker make_cipher_;
  LaneEnd end_;
  std::optional<DatagramTarget> target_;
  // The server's challenge, until it is answered.
  std::optional<uint64_t> token_;
  SnapshotReceipts sent_receipts_;
  // While the path is down.
  LaneTime next_probe_ = LaneTime::min();
  LaneTime probe_pause_{};
  // Reused.
  std::string encoded_;
};

}  // namespace tactus::netplay
