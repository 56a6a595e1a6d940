#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/netplay/datagrams/lane_end.h"
#include "sim/netplay/host/rate_limit.h"
#include "sim/netplay/host/session.h"

namespace tactus::netplay {

// Where a datagram came from, in a form of the socket's own. Unused bytes are zero.
using DatagramAddress = std::array<uint8_t, 48>;

// What became of a datagram that came to the server.
enum class DatagramFate : uint8_t {
  kAccepted,
  kNoStream,    // Its ticket names no open stream.
  kForged,      // The client did not seal it.
  kReplayed,    // It has come before, or is too old to tell.
  kNewAddress,  // Its address has not answered a challenge.
  kTooFast,
};

// The server's end of one stream's datagram lane. It stands between a Session and its transport, and takes
// what it can off the stream. The methods that a Session has too replace those.
class ServerLane {
 public:
  // A client can send this many packets a second, and 4 more for each tick. The rest are dropped.
  static constexpr int64_t kPacketsPerSecond = 1000;

  // What has happened since TakeCounts.
  struct Counts {
    int64_t late_inputs = 0;
    int64_t dropped_inputs = 0;
    int64_t snapshot_bytes = 0;
    int64_t lost_packets = 0;
    int64_t fallbacks = 0;
    // Set if the client has pinged by datagram.
    std::optional<LaneTime> round_trip;
  };
  // A number for an address that only the server can work out. Whoever knows it gets packets there.
  using TokenFor = FunctionRef<uint64_t(const DatagramAddress&)>;
  using Emit = FunctionRef<void(const DatagramAddress& to, std::string_view packet)>;

  // The session has had its Hello and nothing since, and must outlive the lane.
  ServerLane(Session& session, DatagramOffer offer, PacketProtection protection);

  std::optional<Session::Action> NextAction(HostTime now);
  void Receive(ClientMessage message, HostTime now);
  void OnWritten();

  // An address that has not answered gets at most a challenge, which is no larger than its own packet.
  DatagramFate ReceiveDatagram(const DatagramAddress& from, std::string_view packet, TokenFor token_for,
                               HostTime now, Emit emit);
  // Sends the packets that are due. Call it once NextAction gives nothing.
  void Flush(HostTime now, Emit emit);
  // When to call those two even if nothing else happens before the next tick, or kNoTime.
  HostTime deadline() const;

  const LaneSender& sender() const { return end_.sender(); }
  Counts TakeCounts();

 private:
  // These two return whether the lane has taken the message.
  bool Take(ServerMessage& message, LaneTime now);
  bool TakeSnapshot(SnapshotPart& part, LaneTime now);
  std::string_view Encode(const ServerMessage& message);
  // Gives what to write first: the message, or a Repeat of what must arrive before it.
  ServerMessage Stream(ServerMessage message, LaneTime now);
  Status Deliver(std::string_view bytes, HostTime now);
  void Count(std::optional<InputFate> fate);
  void EndIfBad(const Status& status);

  Session& session_;
  // Empty once a Welcome has had it.
  std::optional<DatagramOffer> offer_;
  LaneEnd end_;
  // Empty until one has answered a challenge.
  std::optional<DatagramAddress> address_;
  RateLimit packets_;
  RateLimit challenges_;
  // Set while the Repeat that must come before it is being written.
  std::optional<ServerMessage> behind_repeat_;
  bool is_writing_ = false;
  HostTime snapshots_held_until_{};
  Counts counts_;
  // Of the sender's totals, as far as TakeCounts has given them.
  int64_t counted_losses_ = 0;
  int64_t counted_fallbacks_ = 0;
  // Reused.
  std::string encoded_;
};

}  // namespace tactus::netplay
