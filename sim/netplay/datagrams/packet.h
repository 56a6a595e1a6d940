// What one datagram says, once it has been opened. docs/datagrams.md specifies the bytes.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/netplay/datagrams/cipher.h"
#include "sim/netplay/snapshot_receipts.h"

namespace tactus::netplay {

// A moment on either end's own steady clock, or a span of it.
using LaneTime = std::chrono::microseconds;
inline constexpr LaneTime kNoLaneTime = LaneTime::max();

// The whole UDP payload. Every IPv6 path takes this much, and nearly every IPv4 path.
inline constexpr size_t kMaxPacketBytes = 1200;
inline constexpr size_t kTicketBytes = 8;
inline constexpr size_t kPacketNumberBytes = 4;
inline constexpr size_t kMaxPayloadBytes =
    kMaxPacketBytes - kTicketBytes - kPacketNumberBytes - Cipher::kTagBytes;

// What the sender has had from the other end.
struct Acknowledgement {
  // The highest packet number, and how many below it have not come.
  uint64_t newest = 0;
  uint64_t missing = 0;
  // How long ago that packet came, in milliseconds.
  uint64_t delay_ms = 0;
  // How many of the ordered messages it has.
  uint64_t messages = 0;
};

// A run of ordered messages.
struct MessageRun {
  // How many came before the first.
  uint64_t after = 0;
  // Each as ByteWriter::Text writes it.
  std::string_view messages;
};

// An encoded Ping or Pong, which is sent only once.
struct LooseMessage {
  // How many ordered messages were sent before it.
  uint64_t after = 0;
  std::string_view bytes;
};

// A piece of an encoded snapshot, or the parity of some pieces.
struct Fragment {
  // As in LooseMessage.
  uint64_t after = 0;
  // It rises with each snapshot, from 1.
  uint64_t snapshot = 0;
  uint64_t whole_bytes = 0;
  uint64_t index = 0;
  std::string_view bytes;
};

struct Payload {
  // Whether the other end must acknowledge it.
  bool wants_acknowledgement() const { return probe || run || ping || fragment; }

  // Asks for an acknowledgement at once.
  bool probe = false;
  // From the server, a challenge to the address that it goes to. From the client, the answer.
  std::optional<uint64_t> token;
  std::optional<Acknowledgement> acknowledgement;
  std::optional<SnapshotReceipts> receipts;
  std::optional<LooseMessage> ping;
  std::optional<MessageRun> run;
  std::optional<Fragment> fragment;
};

void WritePayload(const Payload& payload, std::string& out);
// Empty if it is damaged. The result points into `bytes`.
std::optional<Payload> ReadPayload(std::string_view bytes);

}  // namespace tactus::netplay
