// What a server keeps on disk.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace tactus {

struct WorldRecord {
  std::string id;
  int64_t epoch = 0;
  // The world has not run since its checkpoint, so loading that loses nothing.
  bool clean = false;
};

struct Checkpoint {
  WorldRecord world;
  // From Archive.
  std::string archive;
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

// Every call blocks, and is safe from any thread. One that writes is all or nothing, and is durable
// when it returns.
class Store {
 public:
  virtual ~Store() = default;

  // The worlds that have a checkpoint, in order of id.
  virtual absl::StatusOr<std::vector<WorldRecord>> ListWorlds() = 0;
  virtual absl::StatusOr<std::string> ReadCheckpoint(std::string_view world) = 0;
  // Each adds a world, or replaces its record and its checkpoint.
  virtual absl::Status WriteCheckpoints(std::span<const Checkpoint> checkpoints) = 0;
  // Replaces records, and leaves their checkpoints.
  virtual absl::Status UpdateWorlds(std::span<const WorldRecord> worlds) = 0;
  // Takes the checkpoint and the log, and leaves the saves.
  virtual absl::Status DeleteWorld(std::string_view world) = 0;
  // 0 for an unknown world. A deleted world's is remembered for as long as it has saves.
  virtual absl::StatusOr<int64_t> LastEpoch(std::string_view world) = 0;

  // Refuses an id that is taken, and a world that already has `max_saves`.
  virtual absl::Status CreateSave(const SaveRecord& save, std::string_view archive, int64_t max_saves) = 0;
  // In order of id, from the first that is above `after`.
  virtual absl::StatusOr<std::vector<SaveRecord>> ListSaves(std::string_view world, std::string_view after,
                                                            int64_t limit) = 0;
  virtual absl::StatusOr<std::string> ReadSave(std::string_view world, std::string_view id) = 0;
  virtual absl::Status DeleteSave(std::string_view world, std::string_view id) = 0;

  // Drops records of worlds that do not exist, and all but the newest `keep` of each world.
  virtual absl::Status AppendLog(std::span<const LogRecord> records, int64_t keep) = 0;
  // In order of id, from the first that is above `after`. An empty category matches all.
  virtual absl::StatusOr<std::vector<LogRecord>> ReadLog(std::string_view world, std::string_view category,
                                                         int64_t after, int64_t limit) = 0;
};

}  // namespace tactus
