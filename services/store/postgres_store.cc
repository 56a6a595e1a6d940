#include "services/store/postgres_store.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "services/base/status.h"
#include "services/store/sql/postgres_connection.h"
#include "services/store/sql/schema.h"
#include "services/store/sql/sql_store.h"

namespace tactus {
namespace {

// Each of a server's threads that write can have one, so the journal and the leases wait for no save.
constexpr int kWriters = 8;
constexpr int kReaders = 4;

// Blobs are compressed already, or do not last.
constexpr std::string_view kOwnSchema = R"sql(
  CREATE SEQUENCE numbers;
  CREATE TABLE schema_version (version BIGINT NOT NULL);
  ALTER TABLE checkpoints ALTER archive SET STORAGE EXTERNAL;
  ALTER TABLE saves ALTER archive SET STORAGE EXTERNAL;
  ALTER TABLE commits ALTER batches SET STORAGE EXTERNAL;
  ALTER TABLE journal ALTER batch SET STORAGE EXTERNAL;
)sql";

absl::Status SetUpSession(sql::Connection& db, absl::Duration timeout) {
  const std::string milliseconds = absl::StrCat(absl::ToInt64Milliseconds(timeout));
  // A commit must be durable, and a server that hangs or vanishes must not keep its locks.
  return db.Run(
      "SELECT set_config('search_path', 'tactus', false), set_config('statement_timeout', $1, false), "
      "set_config('idle_in_transaction_session_timeout', $1, false), "
      "set_config('tcp_user_timeout', $1, false), "
      "set_config('tcp_keepalives_idle', '5', false), set_config('tcp_keepalives_interval', '1', false), "
      "set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)",
      {milliseconds});
}

absl::Status SetUpSchema(sql::Connection& db) {
  // Servers that start together take turns. The key is "tactus" in ASCII.
  RETURN_IF_ERROR(db.Run("SELECT pg_advisory_xact_lock(127961629226355)"));
  ASSIGN_OR_RETURN(
      const int64_t has_tables,
      db.ReadInteger(
          "SELECT count(*) FROM pg_tables WHERE schemaname = 'tactus' AND tablename = 'schema_version'"));
  if (has_tables != 0) {
    ASSIGN_OR_RETURN(const int64_t version, db.ReadInteger("SELECT version FROM schema_version"));
    return sql::CheckSchemaVersion(version);
  }
  // Even IF NOT EXISTS needs the right to make one.
  ASSIGN_OR_RETURN(const int64_t has_schema,
                   db.ReadInteger("SELECT count(*) FROM pg_namespace WHERE nspname = 'tactus'"));
  const std::string tables = absl::StrReplaceAll(sql::kSchema, {{"INTEGER", "BIGINT"},
                                                                {"TEXT", "TEXT COLLATE \"C\""},
                                                                {"BLOB", "BYTEA"},
                                                                {"STRICT", ""},
                                                                {", WITHOUT ROWID", ""}});
  return db.RunScript(absl::StrCat(has_schema != 0 ? "" : "CREATE SCHEMA tactus;", tables, kOwnSchema,
                                   "INSERT INTO schema_version VALUES (", sql::kSchemaVersion, ")"));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url, absl::Duration timeout) {
  sql::Backend backend{
      .shared = true,
      .server = sql::RandomServerId(),
      .now = "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)",
      .next_number = "SELECT nextval('numbers')",
      .cut_off =
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() "
          "AND application_name = 'tactus ' || CAST($1 AS TEXT) AND xact_start IS NOT NULL"};
  const auto connect =
      [url, timeout,
       name = absl::StrCat("tactus ", backend.server)]() -> absl::StatusOr<std::unique_ptr<sql::Connection>> {
    ASSIGN_OR_RETURN(std::unique_ptr<sql::Connection> db, sql::ConnectToPostgres(url, name, timeout));
    RETURN_IF_ERROR(SetUpSession(*db, timeout));
    return db;
  };
  backend.writers = std::make_shared<sql::Pool>(kWriters, connect);
  backend.readers = std::make_shared<sql::Pool>(kReaders, connect);
  const absl::Status status =
      backend.writers->Use([](sql::Connection& db) { return db.Transact([&] { return SetUpSchema(db); }); });
  if (!status.ok()) return About("PostgreSQL", status);
  return std::make_unique<sql::SqlStore>(std::move(backend));
}

}  // namespace tactus
