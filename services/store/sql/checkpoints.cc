#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "services/store/retention.h"
#include "services/store/sql/sql_store.h"

namespace tactus::sql {
namespace {

absl::StatusOr<std::vector<CheckpointRecord>> SelectCheckpoints(Connection& db, int64_t history) {
  return db.Select(
      "SELECT frame, tick, hash, length(archive) FROM checkpoints WHERE history = $1 ORDER BY frame",
      {history}, [](Row& row) {
        return CheckpointRecord{row.NextInteger(), row.NextInteger(),
                                static_cast<uint64_t>(row.NextInteger()), row.NextInteger()};
      });
}

absl::Status Trim(Connection& db, int64_t history, const Retention& retention) {
  ASSIGN_OR_RETURN(const std::vector<CheckpointRecord> records, SelectCheckpoints(db, history));
  std::vector<RetainedCheckpoint> retained;
  retained.reserve(records.size());
  for (const CheckpointRecord& record : records) retained.push_back({record});
  size_t before = 0;
  RETURN_IF_ERROR(
      db.Query("SELECT last_frame, length(batch) FROM journal WHERE history = $1 ORDER BY last_frame",
               {history}, [&](Row& row) {
                 const int64_t last_frame = row.NextInteger();
                 while (before + 1 < records.size() && records[before + 1].frame < last_frame) ++before;
                 retained[before].journal_bytes += row.NextInteger();
               }));
  for (const int64_t frame : CheckpointsToDrop(std::move(retained), retention))
    RETURN_IF_ERROR(db.Send("DELETE FROM checkpoints WHERE history = $1 AND frame = $2", {history, frame}));
  return db.Send(
      "DELETE FROM journal WHERE history = $1 AND last_frame <= (SELECT min(frame) FROM checkpoints WHERE "
      "history = $1)",
      {history});
}

}  // namespace

absl::Status SqlStore::PutCheckpoint(Connection& db, int64_t history, const Checkpoint& checkpoint) {
  const CheckpointRecord& record = checkpoint.record;
  return db.Send(
      "INSERT INTO checkpoints VALUES ($1, $2, $3, $4, $5) ON CONFLICT (history, frame) "
      "DO UPDATE SET tick = excluded.tick, hash = excluded.hash, archive = excluded.archive",
      {history, record.frame, record.tick, static_cast<int64_t>(record.hash), Blob{checkpoint.archive}});
}

absl::StatusOr<Fenced> SqlStore::WriteCheckpoints(std::span<const CheckpointWrite> writes) {
  // Whoever locks several worlds does so in order of id, so that no two can deadlock.
  std::vector<size_t> order(writes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return std::string_view(writes[i].lease.world); });
  Fenced fenced;
  RETURN_IF_ERROR(Write([&](Connection& db) {
    for (const size_t i : order) {
      const auto& [lease, checkpoint, retention, clean] = writes[i];
      ASSIGN_OR_RETURN(const bool held, LockWorld(db, lease.world, lease.fence));
      if (!held) {
        fenced.push_back(i);
        continue;
      }
      RETURN_IF_ERROR(PutCheckpoint(db, lease.history, checkpoint));
      RETURN_IF_ERROR(Trim(db, lease.history, retention));
      if (clean) RETURN_IF_ERROR(db.Send("UPDATE worlds SET clean = 1 WHERE id = $1", {lease.world}));
    }
    return absl::OkStatus();
  }));
  std::ranges::sort(fenced);
  return fenced;
}

absl::StatusOr<std::vector<CheckpointRecord>> SqlStore::ListCheckpoints(int64_t history) {
  return Read([&](Connection& db) { return SelectCheckpoints(db, history); });
}

absl::StatusOr<std::string> SqlStore::ReadCheckpoint(int64_t history, int64_t frame) {
  ASSIGN_OR_RETURN(std::optional<std::string> archive, Read([&](Connection& db) {
                     return db.ReadBytes("SELECT archive FROM checkpoints WHERE history = $1 AND frame = $2",
                                         {history, frame});
                   }));
  if (!archive)
    return absl::NotFoundError(absl::StrCat("the checkpoint of frame ", frame, " is no longer kept"));
  return *std::move(archive);
}

}  // namespace tactus::sql
