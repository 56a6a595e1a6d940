#include "sim/files/testing/replay_recorder.h"

#include <utility>

#include "sim/ecs/frame_codec.h"

namespace tactus {

Result<ReplayRecorder> ReplayRecorder::Start(const WorldState& state, int64_t planned_last_tick) {
  TACTUS_ASSIGN_OR_RETURN(Checkpoint checkpoint, CheckpointOf(state));
  return ReplayRecorder({RulesOf(state.content().game()), std::move(checkpoint), planned_last_tick});
}

void ReplayRecorder::Add(const Frame& frame, const WorldState& after) {
  frame_bytes_.clear();
  WriteFrame(after.content().game(), frame, frame_bytes_);
  batch_.Clear();
  batch_.AddFrame(frame_bytes_, static_cast<int64_t>(after.frame()), after.tick());
  if (frame.advance && after.tick() % after.content().settings().tick_rate == 0) batch_.AddHash(after.Hash());
  writer_.Add(batch_);
}

void ReplayRecorder::Finish(const WorldState& last) {
  writer_.Finish({{static_cast<int64_t>(last.frame()), last.tick()}, last.Hash()});
}

}  // namespace tactus
