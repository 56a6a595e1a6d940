// Brings stored worlds back.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/store/store.h"
#include "sim/ecs/world.h"
#include "sim/guests/game_registry.h"
#include "sim/netplay/host/seat_notes.h"

namespace tactus {

struct RecoveryOptions {
  WorldOptions world;
  int threads = 1;
  // After a crash, a copy of a running world is run this much further within its attempt. If it was that
  // world's next ticks that crashed, they do so again while the blame is clear.
  absl::Duration look_ahead = absl::Milliseconds(500);
};

// What an operator asks of a world that did not come back by itself.
struct RecoveryOrder {
  // Try it even if it has been given up.
  bool forget_attempts = false;
  // If its journal cannot be replayed, go back to the checkpoint, unless that drops more frames than this.
  int64_t max_dropped_frames = 0;
};

struct RecoveredWorld {
  // With this server's lease, and the epoch that it goes on in.
  WorldRecord record;
  // After an error its checkpoints and its journal are as they were.
  absl::StatusOr<World> world;
  // For the admin log. Empty if it simply goes on.
  std::string note;
  // It is not at its newest checkpoint.
  bool wants_checkpoint = false;
  netplay::SeatNotes seats;
};

// As of the history's last durable frame, which is `head`. They are empty if the journal is damaged, so an
// error is the store's own trouble.
absl::StatusOr<netplay::SeatNotes> ReadSeatNotes(Store& store, int64_t history, int64_t head);

// Each attempt is stored before game code runs, because a crash there takes the process. First attempts are
// made side by side, and a second alone, so that only the world at fault is given up. Safe from any thread.
class Recovery {
 public:
  static constexpr int64_t kMaxAttempts = 2;

  Recovery(GameRegistry games, Store& store, const RecoveryOptions& options)
      : games_(std::move(games)), store_(store), options_(options) {}

  // Claims those of the worlds that no other server has, and gives each to `take`. After an error of the
  // store, the rest may be claimed and still need recovering.
  absl::Status Run(std::span<const std::string> worlds, const RecoveryOrder& order,
                   absl::FunctionRef<void(RecoveredWorld)> take);

 private:
  struct Attempt {
    RecoveredWorld result;
    // The journal cannot go on under this build.
    bool needs_new_history = false;
  };

  absl::Status RunTogether(std::vector<WorldRecord> records, const RecoveryOrder& order,
                           absl::FunctionRef<void(RecoveredWorld)> take);
  absl::StatusOr<World> Rebuild(Attempt& attempt, const RecoveryOrder& order) const;
  // Moves a world on to the newest built-in rules, and adds the frame that does so to its journal.
  absl::Status Upgrade(World& world, const Lease& lease) const;
  void LookAhead(const World& world) const;
  absl::Status StartNewHistory(RecoveredWorld& recovered);

  const GameRegistry games_;
  Store& store_;
  const RecoveryOptions options_;
  std::mutex mutex_;
  // By history: what its count of attempts was before one that this process outlived, but could not store the
  // end of.
  absl::flat_hash_map<int64_t, int64_t> survived_;
};

}  // namespace tactus
