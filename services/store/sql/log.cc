#include <map>

#include "services/store/sql/sql_store.h"

namespace tactus::sql {

absl::Status SqlStore::AppendLog(std::span<const LogRecord> records, int64_t keep) {
  std::map<std::string_view, std::vector<const LogRecord*>> by_world;
  for (const LogRecord& record : records) by_world[record.world].push_back(&record);
  return Write([&](Connection& db) {
    for (const auto& [world, own] : by_world) {
      ASSIGN_OR_RETURN(
          const int64_t held,
          db.ReadInteger("UPDATE worlds SET epoch = epoch WHERE id = $1 AND owner = $2 RETURNING 1",
                         {world, backend_.server}));
      if (held == 0) continue;
      ASSIGN_OR_RETURN(int64_t id, db.ReadInteger("SELECT max(id) FROM log WHERE world = $1", {world}));
      for (const LogRecord* record : own) {
        RETURN_IF_ERROR(db.Send("INSERT INTO log VALUES ($1, $2, $3, $4, $5, $6, $7)",
                                {world, ++id, absl::ToUnixMicros(record->create_time), record->epoch,
                                 record->tick, Blob{record->category}, Blob{record->message}}));
      }
      RETURN_IF_ERROR(db.Send("DELETE FROM log WHERE world = $1 AND id <= $2", {world, id - keep}));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<LogRecord>> SqlStore::ReadLog(std::string_view world, std::string_view category,
                                                         int64_t after, int64_t limit) {
  return Read([&](Connection& db) {
    return db.Select(
        "SELECT world, id, create_micros, epoch, tick, category, message FROM log "
        "WHERE world = $1 AND (length($2) = 0 OR category = $2) AND id > $3 ORDER BY id LIMIT $4",
        {world, Blob{category}, after, limit}, [](Row& row) {
          return LogRecord{.world = row.NextBytes(),
                           .id = row.NextInteger(),
                           .create_time = absl::FromUnixMicros(row.NextInteger()),
                           .epoch = row.NextInteger(),
                           .tick = row.NextInteger(),
                           .category = row.NextBytes(),
                           .message = row.NextBytes()};
        });
  });
}

}  // namespace tactus::sql
