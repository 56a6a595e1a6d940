#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "services/store/store.h"
#include "sim/files/replay_file.h"

namespace tactus {

// Makes a replay file from a stored history, a part at a time. It runs nothing, so it serves for a world that
// has failed, or that has other rules.
class ReplayExport {
 public:
  // It starts at the newest sound checkpoint at or before `from_tick`, or else at the oldest. The journal
  // must reach `end`. The store must outlive it.
  static absl::StatusOr<ReplayExport> Start(Store& store, const WorldRecord& world, int64_t from_tick,
                                            const ReplayEnd& end);

  // The next bytes of the file; none after the last. It blocks. If the frames are dropped before they are
  // read, it gives kAborted.
  absl::StatusOr<std::string> Read(size_t max_bytes);

 private:
  ReplayExport(Store& store, int64_t history, const ReplayStart& start, const ReplayEnd& end)
      : store_(&store), history_(history), end_(end), writer_(start), frame_(start.checkpoint.record.frame) {}

  absl::Status Fill(size_t bytes);

  Store* store_;
  int64_t history_;
  ReplayEnd end_;
  ReplayWriter writer_;
  // The last that the writer has.
  int64_t frame_;
  bool finished_ = false;
  // How much of the writer's output has been read.
  size_t taken_ = 0;
};

}  // namespace tactus
