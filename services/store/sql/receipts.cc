#include "absl/time/clock.h"
#include "services/store/sql/sql_store.h"

namespace tactus::sql {

absl::Status SqlStore::PutReceipt(Connection& db, const std::optional<Receipt>& receipt) {
  if (!receipt) return absl::OkStatus();
  return db.Send(
      "INSERT INTO receipts VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id) DO UPDATE SET "
      "create_micros = excluded.create_micros, fingerprint = excluded.fingerprint, progress = "
      "excluded.progress, "
      "finished = excluded.finished, response = excluded.response",
      {Blob{receipt->key}, absl::ToUnixMicros(absl::Now()), static_cast<int64_t>(receipt->fingerprint),
       receipt->progress, int64_t{receipt->response.has_value()},
       Blob{receipt->response ? std::string_view(*receipt->response) : ""}});
}

absl::Status SqlStore::ClaimReceipt(Connection& db, const std::optional<Receipt>& receipt) {
  if (!receipt) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const int64_t added,
      db.ReadInteger("INSERT INTO receipts VALUES ($1, 0, 0, 0, 0, $1) ON CONFLICT DO NOTHING RETURNING 1",
                     {Blob{receipt->key}}));
  if (added == 0)
    return absl::UnavailableError("an earlier try of this call has been done; try again for its answer");
  return PutReceipt(db, receipt);
}

absl::StatusOr<std::optional<Receipt>> SqlStore::FindReceipt(std::string_view key) {
  std::optional<Receipt> receipt;
  RETURN_IF_ERROR(Read([&](Connection& db) {
    return db.Query("SELECT fingerprint, progress, finished, response FROM receipts WHERE id = $1",
                    {Blob{key}}, [&](Row& row) {
                      receipt = {std::string(key), static_cast<uint64_t>(row.NextInteger()),
                                 row.NextInteger()};
                      if (row.NextInteger() != 0) receipt->response = row.NextBytes();
                    });
  }));
  return receipt;
}

absl::Status SqlStore::ForgetReceipts(absl::Duration age, int64_t max_bytes) {
  // Found apart from the write, which the journal may be waiting for. A row counts for 128 bytes more.
  ASSIGN_OR_RETURN(
      const int64_t newest_to_go, Read([&](Connection& db) {
        return db.ReadInteger(
            "SELECT max(create_micros) FROM (SELECT create_micros, sum(length(id) + length(response) + 128) "
            "OVER (ORDER BY create_micros DESC) AS total FROM receipts) AS sizes WHERE create_micros <= $1 "
            "OR total > $2",
            {absl::ToUnixMicros(absl::Now() - age), max_bytes});
      }));
  if (newest_to_go == 0) return absl::OkStatus();
  return Write([&](Connection& db) {
    return db.Send("DELETE FROM receipts WHERE create_micros <= $1", {newest_to_go});
  });
}

}  // namespace tactus::sql
