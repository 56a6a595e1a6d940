#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tactus {

// What a server counts, for Prometheus. No label holds a world or a player. Safe from any thread.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Serves /metrics at HOST:PORT until StopServing, and returns the port that it bound.
  absl::StatusOr<int> Serve(const std::string& address);
  void StopServing();
  // What /metrics would say.
  std::string Text() const;

  void RecordTick(std::chrono::nanoseconds duration);
  void RecordLateness(std::chrono::nanoseconds lateness);
  void RecordSkippedTicks(int64_t count);
  void RecordSnapshotEncoding(std::chrono::nanoseconds duration);
  void RecordSnapshotBytes(int64_t bytes);
  void RecordDroppedLogEntries(int64_t count);
  void RecordLateInput();
  void RecordDroppedInput();
  void RecordDesync();
  void RecordDisconnect(std::string_view reason);
  void RecordRpc(std::string_view method, absl::StatusCode code);

  void RecordCommit(std::chrono::nanoseconds duration, int64_t bytes);
  void RecordCheckpoints(int64_t count);
  void RecordStoreError();
  void RecordRecovery(bool succeeded);
  void SetStoreState(bool healthy, std::chrono::nanoseconds journal_lag);

  // Each takes the change in a total. `state` is "running", "paused", "idle", "ended" or "failed".
  void AddWorlds(std::string_view state, int64_t change);
  void AddEntities(int64_t change);
  void AddStreams(int64_t change);
  void AddPlayClients(int64_t change);

 private:
  struct Series;

  std::unique_ptr<Series> series_;
};

}  // namespace tactus
