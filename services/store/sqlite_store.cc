#include "services/store/sqlite_store.h"

#include <filesystem>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/store/database.h"
#include "services/store/folder_lock.h"

namespace tactus {
namespace {

using Blob = Database::Blob;
using Row = Database::Row;

constexpr int64_t kSchemaVersion = 1;

// A row of `worlds` with no checkpoint is a deleted world that still has saves. Archives come last or
// apart, so that reading or updating a record does not touch their pages.
constexpr std::string_view kSchema = R"sql(
  CREATE TABLE worlds (id TEXT PRIMARY KEY, epoch INTEGER NOT NULL, clean INTEGER NOT NULL) STRICT;
  CREATE TABLE checkpoints (world TEXT PRIMARY KEY, archive BLOB NOT NULL) STRICT;
  CREATE TABLE saves (
    world TEXT NOT NULL, id TEXT NOT NULL, create_micros INTEGER NOT NULL, epoch INTEGER NOT NULL,
    frame INTEGER NOT NULL, tick INTEGER NOT NULL, hash INTEGER NOT NULL, entity_count INTEGER NOT NULL,
    paused INTEGER NOT NULL, archive BLOB NOT NULL, PRIMARY KEY (world, id)) STRICT;
  CREATE TABLE log (
    world TEXT NOT NULL, id INTEGER NOT NULL, create_micros INTEGER NOT NULL, epoch INTEGER NOT NULL,
    tick INTEGER NOT NULL, category TEXT NOT NULL, message TEXT NOT NULL, PRIMARY KEY (world, id))
    STRICT, WITHOUT ROWID;
)sql";

absl::Status SetUp(Database& database) {
  ASSIGN_OR_RETURN(const int64_t version, database.ReadInteger("PRAGMA user_version"));
  if (version > kSchemaVersion) {
    return absl::FailedPreconditionError(absl::StrCat("a newer release wrote it: it has schema version ",
                                                      version, ", and this build reads up to ",
                                                      kSchemaVersion));
  }
  // In WAL mode only FULL syncs at every commit. The log shrinks to the size limit after a large write.
  RETURN_IF_ERROR(database.RunScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864"));
  if (version == kSchemaVersion) return absl::OkStatus();
  return database.Transact(
      [&] { return database.RunScript(absl::StrCat(kSchema, "PRAGMA user_version = ", kSchemaVersion)); });
}

absl::Status NoSuchSave(std::string_view world, std::string_view id) {
  return absl::NotFoundError(absl::StrCat("world '", world, "' has no save '", id, "'"));
}

class SqliteStore final : public Store {
 public:
  SqliteStore(std::unique_ptr<FolderLock> folder_lock, Database database)
      : folder_lock_(std::move(folder_lock)), database_(std::move(database)) {}

  absl::StatusOr<std::vector<WorldRecord>> ListWorlds() override {
    return Select<WorldRecord>(
        "SELECT id, epoch, clean FROM worlds WHERE id IN (SELECT world FROM checkpoints) ORDER BY id", {},
        [](Row row) { return WorldRecord{row.NextBytes(), row.NextInteger(), row.NextInteger() != 0}; });
  }

  absl::StatusOr<std::string> ReadCheckpoint(std::string_view world) override {
    return SelectArchive("SELECT archive FROM checkpoints WHERE world = ?", {world},
                         absl::NotFoundError(absl::StrCat("world '", world, "' has no checkpoint")));
  }

  absl::Status WriteCheckpoints(std::span<const Checkpoint> checkpoints) override {
    return Write([&] {
      for (const auto& [world, archive] : checkpoints) {
        RETURN_IF_ERROR(PutWorld(world));
        RETURN_IF_ERROR(database_.Run("REPLACE INTO checkpoints VALUES (?, ?)", {world.id, Blob{archive}}));
      }
      return absl::OkStatus();
    });
  }

  absl::Status UpdateWorlds(std::span<const WorldRecord> worlds) override {
    return Write([&] {
      for (const WorldRecord& world : worlds) RETURN_IF_ERROR(PutWorld(world));
      return absl::OkStatus();
    });
  }

  absl::Status DeleteWorld(std::string_view world) override {
    return Write([&] {
      RETURN_IF_ERROR(database_.Run("DELETE FROM checkpoints WHERE world = ?", {world}));
      RETURN_IF_ERROR(database_.Run("DELETE FROM log WHERE world = ?", {world}));
      return ForgetIfUnused(world);
    });
  }

  absl::StatusOr<int64_t> LastEpoch(std::string_view world) override {
    const std::lock_guard lock(mutex_);
    return database_.ReadInteger("SELECT epoch FROM worlds WHERE id = ?", {world});
  }

  absl::Status CreateSave(const SaveRecord& save, std::string_view archive, int64_t max_saves) override {
    return Write([&] {
      RETURN_IF_ERROR(CheckRoomForSave(save, max_saves));
      return database_.Run(
          "INSERT INTO saves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {save.world, save.id, absl::ToUnixMicros(save.create_time), save.epoch, save.frame, save.tick,
           static_cast<int64_t>(save.hash), save.entity_count, int64_t{save.paused}, Blob{archive}});
    });
  }

  absl::StatusOr<std::vector<SaveRecord>> ListSaves(std::string_view world, std::string_view after,
                                                    int64_t limit) override {
    return Select<SaveRecord>(
        "SELECT world, id, create_micros, epoch, frame, tick, hash, entity_count, paused, length(archive) "
        "FROM saves WHERE world = ? AND id > ? ORDER BY id LIMIT ?",
        {world, after, limit}, [](Row row) {
          return SaveRecord{.world = row.NextBytes(),
                            .id = row.NextBytes(),
                            .create_time = absl::FromUnixMicros(row.NextInteger()),
                            .epoch = row.NextInteger(),
                            .frame = row.NextInteger(),
                            .tick = row.NextInteger(),
                            .hash = static_cast<uint64_t>(row.NextInteger()),
                            .entity_count = row.NextInteger(),
                            .paused = row.NextInteger() != 0,
                            .size_bytes = row.NextInteger()};
        });
  }

  absl::StatusOr<std::string> ReadSave(std::string_view world, std::string_view id) override {
    return SelectArchive("SELECT archive FROM saves WHERE world = ? AND id = ?", {world, id},
                         NoSuchSave(world, id));
  }

  absl::Status DeleteSave(std::string_view world, std::string_view id) override {
    return Write([&] {
      ASSIGN_OR_RETURN(
          const int64_t deleted,
          database_.ReadInteger("DELETE FROM saves WHERE world = ? AND id = ? RETURNING 1", {world, id}));
      return deleted == 0 ? NoSuchSave(world, id) : ForgetIfUnused(world);
    });
  }

  absl::Status AppendLog(std::span<const LogRecord> records, int64_t keep) override {
    absl::flat_hash_map<std::string_view, std::vector<const LogRecord*>> by_world;
    for (const LogRecord& record : records) by_world[record.world].push_back(&record);
    return Write([&] {
      for (const auto& [world, own] : by_world) RETURN_IF_ERROR(AppendWorldLog(world, own, keep));
      return absl::OkStatus();
    });
  }

  absl::StatusOr<std::vector<LogRecord>> ReadLog(std::string_view world, std::string_view category,
                                                 int64_t after, int64_t limit) override {
    return Select<LogRecord>(
        "SELECT world, id, create_micros, epoch, tick, category, message FROM log "
        "WHERE world = ?1 AND (?2 = '' OR category = ?2) AND id > ?3 ORDER BY id LIMIT ?4",
        {world, category, after, limit}, [](Row row) {
          return LogRecord{.world = row.NextBytes(),
                           .id = row.NextInteger(),
                           .create_time = absl::FromUnixMicros(row.NextInteger()),
                           .epoch = row.NextInteger(),
                           .tick = row.NextInteger(),
                           .category = row.NextBytes(),
                           .message = row.NextBytes()};
        });
  }

 private:
  template <class T>
  absl::StatusOr<std::vector<T>> Select(const char* sql, Database::Parameters parameters, T (*read)(Row)) {
    const std::lock_guard lock(mutex_);
    std::vector<T> rows;
    RETURN_IF_ERROR(database_.Run(sql, parameters, [&](Row row) { rows.push_back(read(row)); }));
    return rows;
  }

  absl::StatusOr<std::string> SelectArchive(const char* sql, Database::Parameters parameters,
                                            const absl::Status& if_missing) {
    ASSIGN_OR_RETURN(auto rows,
                     Select<std::string>(sql, parameters, [](Row row) { return row.NextBytes(); }));
    if (rows.empty()) return if_missing;
    return std::move(rows.front());
  }

  absl::Status Write(absl::FunctionRef<absl::Status()> body) {
    const std::lock_guard lock(mutex_);
    return database_.Transact(body);
  }

  // The rest run inside Write.

  absl::Status PutWorld(const WorldRecord& world) {
    return database_.Run("REPLACE INTO worlds VALUES (?, ?, ?)",
                         {world.id, world.epoch, int64_t{world.clean}});
  }

  absl::Status ForgetIfUnused(std::string_view world) {
    return database_.Run(
        "DELETE FROM worlds WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE world = ?1) "
        "AND NOT EXISTS (SELECT 1 FROM saves WHERE world = ?1)",
        {world});
  }

  absl::Status CheckRoomForSave(const SaveRecord& save, int64_t max_saves) {
    ASSIGN_OR_RETURN(
        const int64_t taken,
        database_.ReadInteger("SELECT 1 FROM saves WHERE world = ? AND id = ?", {save.world, save.id}));
    if (taken != 0) {
      return absl::AlreadyExistsError(
          absl::StrCat("world '", save.world, "' already has a save '", save.id, "'"));
    }
    ASSIGN_OR_RETURN(const int64_t count,
                     database_.ReadInteger("SELECT count(*) FROM saves WHERE world = ?", {save.world}));
    if (count < max_saves) return absl::OkStatus();
    return absl::ResourceExhaustedError(absl::StrCat("world '", save.world, "' has reached the limit of ",
                                                     max_saves, " saves; delete one first"));
  }

  absl::Status AppendWorldLog(std::string_view world, std::span<const LogRecord* const> records,
                              int64_t keep) {
    ASSIGN_OR_RETURN(const int64_t exists,
                     database_.ReadInteger("SELECT 1 FROM checkpoints WHERE world = ?", {world}));
    if (exists == 0) return absl::OkStatus();
    ASSIGN_OR_RETURN(int64_t id, database_.ReadInteger("SELECT max(id) FROM log WHERE world = ?", {world}));
    for (const LogRecord* record : records) {
      RETURN_IF_ERROR(database_.Run("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?)",
                                    {world, ++id, absl::ToUnixMicros(record->create_time), record->epoch,
                                     record->tick, record->category, record->message}));
    }
    return database_.Run("DELETE FROM log WHERE world = ? AND id <= ?", {world, id - keep});
  }

  std::unique_ptr<FolderLock> folder_lock_;
  std::mutex mutex_;
  Database database_;
};

absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder) {
  std::unique_ptr<FolderLock> lock;
  std::string path = ":memory:";
  if (!folder.empty()) {
    ASSIGN_OR_RETURN(lock, FolderLock::Take(folder));
    // SQLite could take a relative path for a URI.
    path = std::filesystem::absolute(folder / "tactus.db");
  }
  ASSIGN_OR_RETURN(Database database, Database::Open(path));
  RETURN_IF_ERROR(SetUp(database));
  return std::make_unique<SqliteStore>(std::move(lock), std::move(database));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& folder) {
  absl::StatusOr<std::unique_ptr<Store>> store = Open(folder);
  if (store.ok()) return store;
  return absl::Status(store.status().code(),
                      absl::StrCat("data folder ", folder, ": ", store.status().message()));
}

}  // namespace tactus
