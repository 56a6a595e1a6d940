#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/netplay/host/event_history.h"
#include "sim/netplay/host/publisher.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// What a session wants in its next snapshot.
struct SnapshotOrder {
  View view;
  bool full = false;
  int64_t input_tick = 0;
  // For a Welcome. Empty for a client that gets none.
  std::optional<PlayLimits> limits;
};

// The messages that fill an order.
struct Shipment {
  std::vector<ServerMessage> messages;
  // As GhostStream::has_waiting_ghosts.
  bool has_waiting_ghosts = false;
};

// The slow half of a Session: it encodes one client's snapshots, and cuts them into messages.
class SnapshotMaker {
 public:
  explicit SnapshotMaker(const Hello& hello);

  // Of the publisher's state, after a Welcome if its content is new to the client.
  Result<Shipment> Make(const SnapshotOrder& order, Publisher& publisher, const EventBatch& events);
  // What the world allowed of the client's view, in the last snapshot.
  const GhostViewer& viewer() const { return stream_.viewer(); }

 private:
  Status AddWelcome(const PlayLimits& limits, Publisher& publisher, std::vector<ServerMessage>& messages);
  std::vector<SnapshotPart> PackedParts(Publisher& publisher, const EventBatch& events);
  std::vector<SnapshotPart> PlainParts(Publisher& publisher, const EventBatch& events);

  std::optional<PlayerId> player_;
  Encoding encoding_;
  bool wants_content_;
  GhostStream stream_;
  int64_t epoch_ = 0;
  std::optional<uint64_t> greeted_with_;
};

}  // namespace tactus::netplay
