#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world.h"
#include "sim/netplay/host/event_history.h"
#include "sim/netplay/host/peer.h"
#include "sim/netplay/host/publisher.h"

namespace tactus::netplay {

// Makes the snapshots of one state for all the clients that are due. A GhostFeed loads it, and leaves it
// alone from then until Finish. Meanwhile any one thread can use it.
//
// Memory is borrowed before each step. A client that is refused waits, as in Session::Postpone. A small
// world's players are never refused.
class SnapshotEncoder {
 public:
  // The encoder must outlive it.
  SnapshotEncoder(const PlainEncoder& plain, ReplicatorOptions options)
      : plain_(plain),
        options_(std::move(options)),
        copy_memory_(options_.lender),
        index_memory_(options_.lender) {}

  // Makes the snapshots and gives them to their sessions. Returns how many it made.
  size_t Encode(HostTime now);
  // Whether the last Encode left a client waiting for memory. Serve again after Session::kMemoryRetry.
  bool has_postponed() const { return has_postponed_; }
  // The first difference that ReplicatorOptions::Serializers::kCheck has found.
  Status serializer_fault() const {
    return publisher_ ? publisher_->replicator().serializer_fault() : Status();
  }
  // Gives it back to the feed.
  void Finish() { is_loaded_.store(false, std::memory_order_release); }

 private:
  friend class GhostFeed;

  // One client's place in the batch.
  struct Order {
    PeerPtr peer;
    EventScreen::ClientId id = 0;
    int64_t input_tick = 0;
    EventBatch events;
    std::optional<Result<Shipment>> made;
    // Set if it got its snapshot: the view that it had.
    std::optional<GhostViewer> viewer;
  };

  bool is_loaded() const { return is_loaded_.load(std::memory_order_acquire); }
  // Takes the world's state for `orders_`: a copy, or else the state itself.
  Status Load(const World& world, Version version, bool copies);
  // For what all the clients need.
  Status Borrow(size_t bytes, MemoryLoan& loan) const;
  Status Publish();
  // Leaves `made` empty if the client has no snapshot due after all, or must wait for memory.
  void Make(Order& order, HostTime now);

  const PlainEncoder& plain_;
  const ReplicatorOptions options_;
  std::atomic<bool> is_loaded_ = false;
  std::vector<Order> orders_;
  bool has_postponed_ = false;

  const WorldState* state_ = nullptr;
  Version version_;
  // As WorldState::memory_bytes.
  size_t state_bytes_ = 0;
  // It is kept, because refilling a copy moves only what changed.
  std::unique_ptr<WorldState> copy_;
  MemoryLoan copy_memory_;

  std::optional<Publisher> publisher_;
  // Whether the publisher has `state_`.
  bool is_published_ = false;
  MemoryLoan index_memory_;
};

}  // namespace tactus::netplay
