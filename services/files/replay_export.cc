#include "services/files/replay_export.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/journal/history.h"
#include "sim/ecs/frame_codec.h"
#include "sim/files/archive.h"

namespace tactus {
namespace {

absl::Status Dropped() {
  return absl::AbortedError("the world's history was dropped while it was exported; try again");
}

// Those at or before the tick, newest first, and then the others, oldest first.
std::vector<CheckpointRecord> ByPreference(std::vector<CheckpointRecord> records, int64_t tick,
                                           int64_t last_frame) {
  std::erase_if(records, [&](const CheckpointRecord& record) { return record.frame > last_frame; });
  // A paused world can have several of one tick, and for its start the first is wanted.
  const auto later = std::ranges::upper_bound(records, tick, std::less(), &CheckpointRecord::tick);
  if (tick > 0) std::reverse(records.begin(), later);
  return records;
}

// Without the frames past `end`, which the world made after the export began.
JournalBatch CutAt(const JournalBatch& batch, const HistoryPoint& end) {
  JournalBatch cut;
  int64_t frame = batch.first_frame();
  for (JournalCursor cursor(batch); const auto record = cursor.Next();) {
    if (record->kind == JournalRecord::Kind::kHash && !cut.empty()) cut.AddHash(record->value);
    for (; frame <= cursor.frame(); ++frame) {
      if (frame > end.frame) return cut;
      cut.AddFrame(record->kind == JournalRecord::Kind::kFrame ? record->bytes : kIdleFrame, frame, end.tick);
    }
  }
  return cut;
}

}  // namespace

absl::StatusOr<ReplayExport> ReplayExport::Start(Store& store, const WorldRecord& world, int64_t from_tick,
                                                 const ReplayEnd& end) {
  if (from_tick > end.point.tick) {
    return absl::OutOfRangeError(
        absl::StrCat("tick ", from_tick, " has not come; the newest is ", end.point.tick));
  }
  const int64_t history = world.lease.history;
  ASSIGN_OR_RETURN(std::vector<CheckpointRecord> records, store.ListCheckpoints(history));
  absl::Status failure = Dropped();
  for (const CheckpointRecord& record : ByPreference(std::move(records), from_tick, end.point.frame)) {
    absl::StatusOr<std::string> archive = store.ReadCheckpoint(history, record.frame);
    if (absl::IsNotFound(archive.status())) continue;
    failure = archive.ok() ? ToAbsl(CheckArchive(*archive)) : archive.status();
    if (failure.ok())
      return ReplayExport(store, history, {world.rules, {record, *std::move(archive)}, end.point.tick}, end);
    if (!absl::IsDataLoss(failure)) break;
  }
  return failure;
}

absl::StatusOr<std::string> ReplayExport::Read(size_t max_bytes) {
  std::string& ready = writer_.output();
  if (ready.size() - taken_ < max_bytes && !finished_) {
    ready.erase(0, std::exchange(taken_, 0));
    RETURN_IF_ERROR(Fill(max_bytes));
  }
  std::string part = ready.substr(taken_, max_bytes);
  taken_ += part.size();
  return part;
}

absl::Status ReplayExport::Fill(size_t bytes) {
  absl::Status status =
      ForEachBatch(*store_, history_, frame_, end_.point.frame, [&](const JournalBatch& batch) {
        batch.last_frame() > end_.point.frame ? writer_.Add(CutAt(batch, end_.point)) : writer_.Add(batch);
        frame_ = batch.last_frame();
        return absl::StatusOr<bool>(writer_.output().size() < bytes);
      });
  if (absl::IsDataLoss(status)) {
    ASSIGN_OR_RETURN(const std::vector<CheckpointRecord> kept, store_->ListCheckpoints(history_));
    if (kept.empty() || kept.front().frame > frame_) return Dropped();
  }
  finished_ = status.ok() && frame_ >= end_.point.frame;
  if (finished_) writer_.Finish(end_);
  return status;
}

}  // namespace tactus
