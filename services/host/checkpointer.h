#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "services/host/durability_options.h"
#include "services/host/journal_writer.h"
#include "services/host/scheduler.h"
#include "services/store/store.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// Hashes, compresses and stores copies of worlds, off their threads. Safe from any thread.
class Checkpointer final : public Job {
 public:
  // Copies wait this long for others to share their commit. It is also the least time between two of a world.
  static constexpr Duration kBatchDelay = std::chrono::seconds(1);

  // Whether a world's copy is kept from one checkpoint to the next, so that only what has changed is copied.
  // A small world is copied whole in a moment, and its copy would be a large part of what its match takes.
  static bool KeepsCopyOf(const WorldState& state) { return state.memory_bytes() > size_t{512} << 10; }

  // A world's place for its copy.
  struct Slot {
    Lease lease;
    WorldState state;
    // Set from Submit until the copy has been written, or has failed to be. Meanwhile the world leaves it
    // alone.
    std::atomic<bool> busy = false;
    // Of the oldest checkpoint that the store has kept.
    std::atomic<int64_t> oldest_tick = 0;
  };
  struct Item {
    const Lease& lease;
    const WorldState& state;
  };

  Checkpointer(Store& store, JournalWriter& journal, Scheduler& disk, const Clock& clock, Metrics& metrics,
               const DurabilityOptions& options)
      : store_(store), journal_(journal), disk_(disk), clock_(clock), metrics_(metrics), options_(options) {}

  // Whether many copies wait. A world that keeps none should then make its copy later, or worlds that started
  // together would all hold one at the same time.
  bool is_crowded() const { return is_crowded_; }
  // The frames up to the copy must have been added to the journal. Never blocks.
  void Submit(std::shared_ptr<Slot> slot);
  // Blocks. `clean` says that the worlds have stopped. It goes on after an error, to store all that it can.
  absl::Status Write(std::span<const Item> items, bool clean);

  // Blocks. Empty if the store cannot say.
  std::optional<int64_t> OldestTick(const Lease& lease);

  Instant TakeTurn() override;

 private:
  Store& store_;
  JournalWriter& journal_;
  Scheduler& disk_;
  const Clock& clock_;
  Metrics& metrics_;
  const DurabilityOptions options_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<Slot>> waiting_;
  // The first of them waits out kBatchDelay.
  bool is_gathering_ = false;
  std::atomic<bool> is_crowded_ = false;
};

}  // namespace tactus
