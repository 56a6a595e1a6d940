#pragma once

#include <cstdint>
#include <string>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/files/replay_file.h"

namespace tactus {

// Makes a replay file of a world that runs with no server. It keeps a hash for each second.
class ReplayRecorder {
 public:
  static Result<ReplayRecorder> Start(const WorldState& state, int64_t planned_last_tick = 0);

  // Call it after each step.
  void Add(const Frame& frame, const WorldState& after);
  void Finish(const WorldState& last);

  // As in ReplayWriter.
  std::string& output() { return writer_.output(); }

 private:
  explicit ReplayRecorder(const ReplayStart& start) : writer_(start) {}

  ReplayWriter writer_;
  JournalBatch batch_;
  std::string frame_bytes_;
};

}  // namespace tactus
