// What goes into a Store, and what comes out. docs/durability.md explains how the parts fit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "sim/files/checkpoint.h"
#include "sim/files/journal_batch.h"

namespace tactus {

// The right to write to a world.
struct Lease {
  std::string world;
  // Names the world's checkpoints and journal. A restore starts another history; a recovery does not.
  int64_t history = 0;
  // The fencing token, which no earlier lease of the world has had. 0 is no lease.
  int64_t fence = 0;

  friend bool operator==(const Lease&, const Lease&) = default;
};

enum class Owner : uint8_t { kNobody, kThisServer, kAnotherServer };

struct WorldRecord {
  Lease lease;
  Rules rules;
  int64_t epoch = 0;
  // The world has not run since its last checkpoint, so no frame can have been lost.
  bool clean = false;
  // Recoveries that began and did not end.
  int64_t attempts = 0;
  Owner owner = Owner::kNobody;
  // Where clients reach the owner.
  std::string address;

  const std::string& id() const { return lease.world; }
};

// What a retry of a call needs, so that it does not do the work twice.
struct Receipt {
  // The caller, the method and the request id. It begins with `ROLE:WORLD:` if the caller has a token for one
  // world.
  std::string key;
  // Stands for the rest of the request.
  uint64_t fingerprint = 0;
  // How far a call got that has no response yet.
  int64_t progress = 0;
  std::optional<std::string> response;
  // The call succeeded, and the store no longer has its response.
  bool response_dropped = false;

  friend bool operator==(const Receipt&, const Receipt&) = default;
};

// How much of one world's history stays. The two newest checkpoints, and the journal from them on, always do.
struct Retention {
  // At least this many, unless they take more than `max_bytes`.
  int64_t ticks = 0;
  int64_t max_bytes = int64_t{1} << 30;
};

struct NewHistory {
  // With no fence, the world must not exist.
  Lease lease;
  Rules rules;
  int64_t epoch = 0;
  Checkpoint checkpoint;
  std::optional<Receipt> receipt;
};

struct CheckpointWrite {
  Lease lease;
  // The journal must already reach its frame.
  Checkpoint checkpoint;
  Retention retention;
  // The world has stopped here.
  bool clean = false;
};

struct JournalWrite {
  Lease lease;
  // It can be empty.
  JournalBatch batch;
  std::vector<Receipt> receipts;
};

struct SaveRecord {
  std::string world;
  std::string id;
  absl::Time create_time;
  int64_t epoch = 0;
  int64_t frame = 0;
  int64_t tick = 0;
  uint64_t hash = 0;
  int64_t entity_count = 0;
  bool paused = false;
  int64_t size_bytes = 0;
  // Given by the store. The world that made it has been deleted, though another may have its name now.
  bool of_deleted_world = false;
};

// Which of the saves under a world's name a call can reach. The others count as missing.
enum class SaveScope : uint8_t {
  // Those that the world which has the name now has made.
  kOwn,
  // Those of deleted worlds too.
  kAll
};

// What goes with a change to a save.
struct SaveTerms {
  // Unless 0, the world must be held with this fence.
  int64_t fence = 0;
  std::optional<Receipt> receipt;
};

struct LogRecord {
  std::string world;
  // Given by the store. It counts from 1 in each world.
  int64_t id = 0;
  absl::Time create_time;
  int64_t epoch = 0;
  int64_t tick = 0;
  std::string category;
  std::string message;
};

}  // namespace tactus
