#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/ecs/world.h"
#include "sim/files/journal_batch.h"
#include "sim/files/replay_file.h"
#include "sim/guests/game_registry.h"

namespace tactus {

// Plays a replay file a tick at a time, and seeks in it. Its world is always at the last frame of a tick, and
// is the same object for as long as the cursor lasts.
//
// As it plays it keeps a keyframe, which is a compressed state, every keyframe_interval() ticks. So a seek in
// a part that has been played runs fewer ticks than that. Whenever the keyframes pass their limit, the
// interval doubles and every other one goes. Beside them it holds the file, the world and one batch of
// frames.
class ReplayCursor {
 public:
  static constexpr size_t kMaxKeyframeBytes = size_t{64} << 20;
  static constexpr int64_t kFirstKeyframeInterval = 128;

  // Checks every checksum of the file, and runs no tick. Its errors are those of PlayReplay.
  static Result<std::unique_ptr<ReplayCursor>> Open(const GameRegistry& games, std::string bytes,
                                                    size_t max_keyframe_bytes = kMaxKeyframeBytes);

  ReplayCursor(const ReplayCursor&) = delete;
  ReplayCursor& operator=(const ReplayCursor&) = delete;

  const World& world() const { return world_; }
  int64_t first_tick() const { return keyframes_.begin()->first; }
  int64_t last_tick() const { return end_.point.tick; }

  // Runs the frames up to the last one of the next tick, and checks the hashes among them. At the last tick
  // it gives kOutOfRange. Any other error, such as a wrong hash, comes from every Step until a Seek succeeds.
  Status Step(FunctionRef<void(const World&)> after_frame);
  // Goes backwards or forwards. A tick that the replay lacks gives kOutOfRange, and changes nothing.
  Status Seek(int64_t target);

  int64_t keyframe_interval() const { return keyframe_interval_; }
  // Without the file's own checkpoint.
  size_t keyframe_bytes() const { return keyframe_bytes_; }

 private:
  struct Keyframe {
    std::string save;
    // The index of a batch that starts no later than the next frame.
    size_t batch = 0;
  };

  ReplayCursor(const GameRegistry& games, World world, size_t max_keyframe_bytes);

  int64_t tick() const { return world_.state().tick(); }
  Status RunTo(int64_t target, FunctionRef<void(const World&)> after_frame);
  Status Restore(const Keyframe& keyframe);
  Status KeepKeyframe();

  const GameRegistry games_;
  World world_;
  ReplayEnd end_;
  Status failure_;

  std::vector<std::string> sealed_batches_;
  // The one that is being played. It is in `batch_` while there is a `cursor_`.
  size_t batch_index_ = 0;
  JournalBatch batch_;
  std::optional<JournalCursor> cursor_;

  // By tick. The first is the file's checkpoint.
  std::map<int64_t, Keyframe> keyframes_;
  const size_t max_keyframe_bytes_;
  size_t keyframe_bytes_ = 0;
  int64_t keyframe_interval_ = kFirstKeyframeInterval;
};

}  // namespace tactus
