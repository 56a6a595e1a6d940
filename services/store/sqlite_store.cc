#include "services/store/sqlite_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/store/sql/schema.h"
#include "services/store/sql/sql_store.h"
#include "services/store/sql/sqlite_connection.h"

namespace tactus {
namespace {

constexpr int kReaders = 2;
constexpr std::string_view kInMemory = ":memory:";

// Keeps other servers out of a data folder until the result is destroyed, or its process dies. It makes the
// folder if that is missing.
absl::StatusOr<std::shared_ptr<void>> LockFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot make it");
  const int file = open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot write to it");
  std::shared_ptr<void> lock(nullptr, [file](void*) { close(file); });
  if (flock(file, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) return absl::FailedPreconditionError("it is in use by another server");
  return absl::ErrnoToStatus(errno, "cannot lock it");
}

absl::Status SetUp(sql::Connection& db) {
  ASSIGN_OR_RETURN(const int64_t version, db.ReadInteger("PRAGMA user_version"));
  RETURN_IF_ERROR(sql::CheckSchemaVersion(version));
  // In WAL mode only FULL syncs at every commit. The log shrinks to the size limit after a large write.
  RETURN_IF_ERROR(db.RunScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864;"
      "PRAGMA secure_delete = OFF"));
  if (version == sql::kSchemaVersion) return absl::OkStatus();
  return db.Transact([&] {
    return db.RunScript(
        absl::StrCat(sql::kSchema,
                     "CREATE TABLE numbers (last INTEGER NOT NULL) STRICT; INSERT INTO numbers VALUES (0);"
                     "PRAGMA user_version = ",
                     sql::kSchemaVersion));
  });
}

absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder, bool shared, int64_t server,
                                            std::shared_ptr<void> lock = nullptr) {
  sql::Backend backend{.resource = std::move(lock),
                       .shared = shared,
                       .server = server,
                       .now = "SELECT CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
                       .next_number = "UPDATE numbers SET last = last + 1 RETURNING last"};
  // SQLite could take a relative path for a URI.
  const std::string path =
      folder.empty() ? std::string(kInMemory) : std::filesystem::absolute(folder / "tactus.db").string();
  const auto connect = [path] { return sql::ConnectToSqlite(path); };
  backend.writers = std::make_shared<sql::Pool>(1, connect);
  // Readers of a file do not wait for the writer.
  backend.readers = folder.empty() ? backend.writers : std::make_shared<sql::Pool>(kReaders, connect);
  RETURN_IF_ERROR(backend.writers->Use(SetUp));
  return std::make_unique<sql::SqlStore>(std::move(backend));
}

absl::StatusOr<std::unique_ptr<Store>> LockAndOpen(const std::filesystem::path& folder) {
  std::shared_ptr<void> lock;
  if (!folder.empty()) {
    ASSIGN_OR_RETURN(lock, LockFolder(folder));
  }
  return Open(folder, /*shared=*/false, sql::RandomServerId(), std::move(lock));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& folder) {
  return About(absl::StrCat("data folder ", folder), LockAndOpen(folder));
}

absl::StatusOr<std::unique_ptr<Store>> OpenSharedSqliteStore(const std::string& folder) {
  std::filesystem::create_directories(folder);
  return Open(folder, /*shared=*/true, sql::RandomServerId());
}

absl::StatusOr<std::unique_ptr<Store>> OpenUnlockedSqliteStore(const std::string& folder, bool shared,
                                                               int64_t server) {
  return Open(folder, shared, server);
}

}  // namespace tactus
