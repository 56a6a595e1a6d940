#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/ghosts/codec/section_writer.h"
#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/netplay/host/event_history.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// What one client is to be told.
struct PlainChange {
  const Content& content;
  int64_t epoch = 0;
  // Null for the full state.
  const GhostSnapshot* baseline = nullptr;
  const GhostSnapshot& snapshot;
  const GhostFates& fates;
};

// Writes PLAIN snapshots in a transport's own form. It is called on several threads at once.
class PlainEncoder {
 public:
  virtual ~PlainEncoder() = default;

  // In parts, which all clients with the same change share.
  virtual std::vector<std::string> EncodeGhosts(const PlainChange& change) const = 0;
  // One client's own bytes for each message: at least one, and at least one for each part of the ghosts.
  virtual std::vector<std::string> EncodeHeads(const PlainChange& change, size_t ghost_parts,
                                               const EventBatch& events) const = 0;
};

// For a host that has no PLAIN clients.
struct NoPlainEncoder final : PlainEncoder {
  std::vector<std::string> EncodeGhosts(const PlainChange&) const override { return {}; }
  std::vector<std::string> EncodeHeads(const PlainChange&, size_t, const EventBatch&) const override {
    return {};
  }
};
inline const NoPlainEncoder kNoPlainEncoder;

}  // namespace tactus::netplay
