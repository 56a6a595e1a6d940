#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "services/cli/output.h"
#include "sim/ecs/world_state.h"

namespace tactus::cli {

// Writes `tick,id,x,y` as CSV with a header, in thousandths of a unit.
class TraceWriter {
 public:
  explicit TraceWriter(Output file);

  // Adds a row for each of the game's entities that has a Position, in order of id.
  absl::Status Add(const WorldState& state);
  // Rows are buffered, so the file is whole only once this succeeds.
  absl::Status Finish();

 private:
  struct Row {
    uint64_t id;
    int64_t x;
    int64_t y;
  };

  void CollectRows(const WorldState& state);
  absl::Status Flush();

  Output file_;
  std::vector<Row> rows_;
  std::string buffer_;
  size_t used_ = 0;
};

}  // namespace tactus::cli
