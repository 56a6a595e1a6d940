#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/netplay/host/event_history.h"
#include "sim/netplay/host/publisher.h"
#include "sim/netplay/messages.h"
#include "sim/netplay/snapshot_receipts.h"

namespace tactus::netplay {

// What a session wants in its next snapshot.
struct SnapshotOrder {
  View view;
  bool full = false;
  int64_t input_tick = 0;
  // For a Welcome. Empty for a client that gets none.
  std::optional<PlayLimits> limits;
  // As in SnapshotPace.
  std::optional<size_t> max_bytes;
  // For a client that wants datagrams: the snapshots that can be baselines, and whether this one may be lost
  // if it has one.
  SnapshotReceipts receipts;
  bool may_be_lost = false;
};

// The messages that fill an order.
struct Shipment {
  std::vector<ServerMessage> messages;
  // As GhostStream::has_waiting_ghosts.
  bool has_waiting_ghosts = false;
  // Covers the messages until their session has them.
  MemoryLoan memory;
};

// The slow half of a Session: it encodes one client's snapshots, and cuts them into messages.
class SnapshotMaker {
 public:
  explicit SnapshotMaker(const Hello& hello);

  // Of the publisher's state, after a Welcome if its content is new to the client. If the publisher has a
  // lender, the caller should have borrowed expected_bytes(). Make borrows whatever it needs beyond that, and
  // gives kResourceExhausted if it is refused. After any error, the stream must end.
  Result<Shipment> Make(const SnapshotOrder& order, Publisher& publisher, const EventBatch& events);
  // What the world allowed of the client's view, in the last snapshot.
  const GhostViewer& viewer() const { return stream_.viewer(); }
  // The memory that the messages of the next snapshot are likely to take, going by the last.
  size_t expected_bytes() const { return expected_bytes_; }
  // Frees the baselines, for a stream that has ended.
  void Forget();

 private:
  static constexpr size_t kLeastExpectedBytes = size_t{4} << 20;

  // Resizes `extra` to as much of `bytes` as was not expected.
  Status BorrowUnexpected(size_t bytes, MemoryLoan& extra) const;
  Status AddWelcome(const PlayLimits& limits, Publisher& publisher, std::vector<ServerMessage>& messages);
  // These append SnapshotParts.
  void AddPacked(Publisher& publisher, const EventBatch& events, std::vector<ServerMessage>& messages);
  Status AddPlain(Publisher& publisher, const EventBatch& events, std::vector<ServerMessage>& messages);

  std::optional<PlayerId> player_;
  Encoding encoding_;
  bool wants_content_;
  bool is_ordered_;
  GhostStream stream_;
  int64_t epoch_ = 0;
  std::optional<uint64_t> greeted_with_;

  // For GhostStream::own_bytes. It is made with the first snapshot.
  std::optional<MemoryLoan> own_memory_;
  size_t expected_bytes_ = kLeastExpectedBytes;
};

}  // namespace tactus::netplay
