#include "sim/files/replay_cursor.h"

#include <iterator>
#include <utility>

#include "sim/base/text.h"
#include "sim/files/replay_player.h"
#include "sim/files/replayer.h"
#include "sim/files/save_file.h"

namespace tactus {
namespace {

constexpr auto kIgnoreFrame = [](const World&) {};

}  // namespace

ReplayCursor::ReplayCursor(const GameRegistry& games, World world, size_t max_keyframe_bytes)
    : games_(games), world_(std::move(world)), max_keyframe_bytes_(max_keyframe_bytes) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the file's memory is freed once it is split up.
Result<std::unique_ptr<ReplayCursor>> ReplayCursor::Open(const GameRegistry& games, std::string bytes,
                                                         size_t max_keyframe_bytes) {
  ReplayReader reader(FromMemory(bytes));
  TACTUS_ASSIGN_OR_RETURN(ReplayStart start, reader.ReadStart());
  TACTUS_ASSIGN_OR_RETURN(World world, LoadReplayStart(games, start));
  std::unique_ptr<ReplayCursor> cursor(new ReplayCursor(games, std::move(world), max_keyframe_bytes));
  cursor->keyframes_[cursor->tick()].save = std::move(start.checkpoint.archive);
  while (true) {
    TACTUS_ASSIGN_OR_RETURN(const std::optional<JournalBatch> batch, reader.ReadBatch());
    if (!batch) break;
    cursor->sealed_batches_.emplace_back(reader.sealed_batch());
  }
  cursor->end_ = reader.end();
  TACTUS_RETURN_IF_ERROR(cursor->RunTo(cursor->tick(), kIgnoreFrame));
  return cursor;
}

Status ReplayCursor::Step(FunctionRef<void(const World&)> after_frame) {
  if (!failure_.ok()) return failure_;
  if (tick() == last_tick()) return OutOfRange(Concat("the replay ends at tick ", last_tick()));
  failure_ = RunTo(tick() + 1, after_frame);
  return failure_.ok() ? KeepKeyframe() : failure_;
}

Status ReplayCursor::Seek(int64_t target) {
  if (target < first_tick())
    return OutOfRange(Concat("the replay has no tick ", target, "; its first is ", first_tick()));
  if (target > last_tick())
    return OutOfRange(Concat("the replay has no tick ", target, "; its last is ", last_tick()));
  const auto& [nearest, keyframe] = *std::prev(keyframes_.upper_bound(target));
  if (!failure_.ok() || tick() > target || tick() < nearest) failure_ = Restore(keyframe);
  while (failure_.ok() && tick() < target) TACTUS_RETURN_IF_ERROR(Step(kIgnoreFrame));
  return failure_;
}

Status ReplayCursor::RunTo(int64_t target, FunctionRef<void(const World&)> after_frame) {
  const auto report = [&](const World& world) {
    after_frame(world);
    return Status();
  };
  Replayer replayer(world_, {target, report});
  for (; batch_index_ < sealed_batches_.size(); ++batch_index_) {
    if (!cursor_) {
      TACTUS_ASSIGN_OR_RETURN(batch_, JournalBatch::Unseal(sealed_batches_[batch_index_]));
      cursor_.emplace(batch_);
    }
    TACTUS_RETURN_IF_ERROR(replayer.Play(*cursor_));
    if (replayer.stopped())
      return tick() < last_tick() ? Status() : DataLoss("the replay is damaged: its frames go past its end");
    cursor_.reset();
  }
  return CheckReplayEnd(world_.state(), end_);
}

Status ReplayCursor::Restore(const Keyframe& keyframe) {
  TACTUS_ASSIGN_OR_RETURN(const WorldState state,
                          ReadSaveFile(games_, keyframe.save, kMaxImageBytes, RulesChoice::kRecorded));
  world_.Restore(state);
  batch_index_ = keyframe.batch;
  cursor_.reset();
  // The file's checkpoint can be from before the last frame of its tick.
  return RunTo(tick(), kIgnoreFrame);
}

Status ReplayCursor::KeepKeyframe() {
  const auto is_due = [&](int64_t at) { return (at - first_tick()) % keyframe_interval_ == 0; };
  if (!is_due(tick()) || keyframes_.contains(tick())) return {};
  TACTUS_ASSIGN_OR_RETURN(std::string save, WriteSaveFile(world_.state()));
  keyframe_bytes_ += save.size();
  keyframes_[tick()] = {std::move(save), batch_index_};
  while (keyframe_bytes_ > max_keyframe_bytes_) {
    keyframe_interval_ *= 2;
    for (auto kept = keyframes_.begin(); kept != keyframes_.end();) {
      if (is_due(kept->first)) {
        ++kept;
        continue;
      }
      keyframe_bytes_ -= kept->second.save.size();
      kept = keyframes_.erase(kept);
    }
  }
  return {};
}

}  // namespace tactus
