#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "services/telemetry/striped.h"

namespace tactus {

// What stays the same while a server runs.
struct ServerFacts {
  int64_t rules_version = 0;
  std::string game;
  int64_t game_version = 0;
  int64_t workers = 0;
  int64_t max_worlds = 0;
  int64_t max_entities = 0;
  int64_t max_streams = 0;
};

// What a server counts, for Prometheus. No label holds a world or a player. Safe from any thread.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // In Prometheus's text format.
  std::string Text() const;

  void Describe(const ServerFacts& facts);
  void SetReady(bool ready);

  // These take no lock.

  void RecordTick(std::chrono::nanoseconds duration);
  void RecordLateness(std::chrono::nanoseconds lateness);
  void RecordSkippedTicks(int64_t count);
  void RecordSnapshotEncoding(std::chrono::nanoseconds duration);
  void RecordSnapshotBytes(int64_t bytes);
  void RecordSentBytes(int64_t bytes);
  void RecordDroppedLogEntries(int64_t count);
  void RecordLateInput();
  void RecordDroppedInput();
  void RecordDesync();

  // The nanoseconds spent in the system with this name. It lasts as long as this object.
  StripedCounter& TimeOfSystem(std::string_view name);
  void RecordDisconnect(std::string_view reason);
  void RecordRpc(std::string_view method, absl::StatusCode code);

  void RecordCommit(std::chrono::nanoseconds duration, int64_t bytes);
  void RecordCheckpoints(std::chrono::nanoseconds duration, int64_t count);
  void RecordStoreError();
  void RecordRecovery(bool succeeded);
  void SetStoreState(bool healthy, std::chrono::nanoseconds journal_lag);

  // Each takes the change in a total. `state` and `mode` are the labels in docs/operations.md.
  void AddWorlds(std::string_view state, int64_t change);
  void AddClients(std::string_view mode, int64_t change);
  void AddEntities(int64_t change);
  void AddStreams(int64_t change);

 private:
  struct Series;

  std::unique_ptr<Series> series_;
};

}  // namespace tactus
