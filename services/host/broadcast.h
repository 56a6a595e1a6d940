#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "services/host/host_context.h"
#include "services/host/scheduler.h"
#include "sim/ecs/world.h"
#include "sim/netplay/host/ghost_feed.h"

namespace tactus {

// Chooses the thread that makes one world's snapshots. A small world's own thread makes them straight from
// its state. A larger one only copies the state, and an encoder's thread makes them while the world goes on.
class Broadcast {
 public:
  // Once a small world's snapshots take longer than this, they too are made on an encoder's thread.
  static constexpr Duration kMaxInPlace = std::chrono::milliseconds(1);

  // `world` is the job that calls Offer. A shared_ptr must own it by then.
  Broadcast(const HostContext& context, Job& world, const std::string& world_id);

  // The account of all the world's streams, whatever their mode.
  const std::shared_ptr<MemoryLender>& lender() const { return lender_; }
  netplay::GhostFeed& feed() { return feed_; }
  const netplay::GhostFeed& feed() const { return feed_; }

  // After any number of frames, within a WriteBatch. Returns when to call again even if there is no new
  // frame, or kNever.
  Instant Offer(const World& world, const netplay::WorldStatus& status, Instant now);

 private:
  // What an encoder's thread can still use once the world has gone.
  struct Meter {
    void Encode(netplay::SnapshotEncoder& encoder, Instant start);

    const HostContext& context;
    const std::string world_id;
    std::atomic<bool> is_slow = false;
    std::atomic<bool> fault_logged = false;
  };

  Job& world_;
  const std::shared_ptr<Meter> meter_;
  const std::shared_ptr<MemoryLender> lender_;
  netplay::GhostFeed feed_;
};

}  // namespace tactus
