#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/ghosts/server/byte_budget.h"
#include "sim/ghosts/server/ghost_viewer.h"
#include "sim/ghosts/server/replicator.h"

namespace tactus {

struct GhostStreamOptions {
  // Empty for a spectator.
  std::optional<PlayerId> player;
  // The transport delivers everything in order, as gRPC does, so the last snapshots sent are the
  // baselines. Otherwise only acknowledged ones are.
  bool ordered = true;
  // How many snapshots can be unacknowledged before HasRoom is false.
  uint32_t window = 32;
  // The client's own byte budget. The world's applies too.
  std::optional<size_t> max_snapshot_bytes;
};

// One client's snapshots: its view, its budget and what it has acknowledged. It has no clock.
class GhostStream {
 public:
  struct Packed {
    uint64_t sequence = 0;
    std::string bytes;
    // What they hold. The client sees WithoutRepeats of it.
    std::shared_ptr<const GhostSnapshot> snapshot;
  };
  struct Plain {
    uint64_t sequence = 0;
    // Null for the full state.
    std::shared_ptr<const GhostSnapshot> baseline;
    std::shared_ptr<const GhostSnapshot> snapshot;
  };
  // How many bytes an encoding of the caller's takes.
  using Measure = FunctionRef<size_t(const GhostSnapshot* baseline, const GhostSnapshot& snapshot)>;

  explicit GhostStream(const GhostStreamOptions& options) : options_(options) {}

  void SetView(const View& view) { view_ = view; }
  // A further byte budget, for a transport whose link is slow at present.
  void SetLinkBudget(std::optional<size_t> max_bytes) { link_budget_ = max_bytes; }
  // What the world allowed of the view, in the last snapshot.
  const GhostViewer& viewer() const { return viewer_; }

  // Each makes the next snapshot, of the replicator's state. A state that is earlier than the last
  // one is sent in full. A stream must keep to one of the two.
  Packed NextPacked(Replicator& replicator);
  // For an ordered stream in another encoding; see ForEachChangedGhost and Replicator::fates.
  // `measure` is called only under a budget.
  Plain NextPlain(Replicator& replicator, Measure measure);

  // Whether the budget left ghosts out of the last snapshot, so that another is worth sending even if
  // the world has not changed.
  bool has_waiting_ghosts() const { return budget_.has_waiting(); }

  // The memory that it shares with no other stream. Only a byte budget makes that large.
  size_t own_bytes() const;

  // The client has decoded this snapshot. An old number is ignored, and one that was never sent is an error.
  Status Acknowledge(uint64_t sequence);
  uint64_t unacknowledged() const { return last_sequence_ - acknowledged_; }
  // Sending without room is allowed, for a lossy transport whose acknowledgements have timed out.
  bool HasRoom() const { return unacknowledged() < options_.window; }

  // Makes the next snapshot stand alone: after a restore, or for a client that lacks a baseline.
  void Reset() { first_usable_ = last_sequence_ + 1; }

 private:
  struct Sent {
    NumberedSnapshot numbered;
    bool acknowledged = false;
    // Of the sections that the budget cut for this client alone.
    size_t own_bytes = 0;
  };

  // Picks the baselines, and resolves the view.
  void Begin(Replicator& replicator);
  // The replicator prefetches the last baselines, but not the snapshots that were in flight.
  void PrefetchSent() const;
  // SIZE_MAX for no budget.
  size_t MaxBytes(const Replicator& replicator) const;
  // All that is relevant, cut to the budget.
  std::shared_ptr<const GhostSnapshot> FitBudget(Replicator& replicator, ByteBudget::Measure measure);
  void Record(std::shared_ptr<const GhostSnapshot> snapshot);
  const GhostSnapshot* newest_baseline() const {
    return baselines_.empty() ? nullptr : baselines_[0].snapshot.get();
  }
  // Living ghosts that the client may have from a snapshot after the newest baseline, and that neither has.
  std::vector<Entity> AlsoLeft(const GhostSnapshot& snapshot, const GhostFates& fates) const;

  GhostStreamOptions options_;
  View view_;
  std::optional<size_t> link_budget_;
  GhostViewer viewer_;
  ByteBudget budget_;
  // As Sent::own_bytes, for the snapshot that is being made.
  size_t cut_bytes_ = 0;
  // Oldest first.
  std::deque<Sent> sent_;
  // Newest first.
  std::vector<NumberedSnapshot> baselines_;
  uint64_t last_sequence_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t first_usable_ = 1;
};

}  // namespace tactus
