#include <limits>

#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "services/store/sql/sql_store.h"

namespace tactus::sql {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

}  // namespace

int64_t RandomServerId() { return absl::Uniform<int64_t>(absl::BitGen(), 1, kLargest); }

absl::Status SqlStore::RenewLeases(std::string_view address, absl::Duration duration) {
  return Write([&](Connection& db) {
    ASSIGN_OR_RETURN(const int64_t now, db.ReadInteger(backend_.now));
    return db.Send(
        "INSERT INTO servers VALUES ($1, $2, $3, 0) "
        "ON CONFLICT (id) DO UPDATE SET address = excluded.address, expire_micros = excluded.expire_micros",
        {backend_.server, address, now + absl::ToInt64Microseconds(duration)});
  });
}

absl::Status SqlStore::EndLapsedLeases() {
  // Where the data is not shared, any other server is one that had it before.
  int64_t now = kLargest;
  const auto find_lapsed = [&](Connection& db) -> absl::StatusOr<std::vector<int64_t>> {
    if (shared()) {
      ASSIGN_OR_RETURN(now, db.ReadInteger(backend_.now));
    }
    return db.Select("SELECT id FROM servers WHERE id <> $1 AND expire_micros < $2", {backend_.server, now},
                     [](Row& row) { return row.NextInteger(); });
  };
  ASSIGN_OR_RETURN(const std::vector<int64_t> lapsed, Read(find_lapsed));
  absl::Status status;
  for (const int64_t server : lapsed) {
    // If this is not allowed, the database's own time-out frees the locks.
    if (backend_.cut_off != nullptr)
      Read([&](Connection& db) { return db.Run(backend_.cut_off, {server}); }).IgnoreError();
    status.Update(Write([&](Connection& db) {
      ASSIGN_OR_RETURN(const int64_t ended,
                       db.ReadInteger("DELETE FROM servers WHERE id = $1 AND expire_micros < $2 RETURNING 1",
                                      {server, now}));
      return ended == 0 ? absl::OkStatus() : FreeWorldsOf(db, server);
    }));
  }
  return status;
}

absl::Status SqlStore::EndOwnLeases() {
  return Write([&](Connection& db) {
    RETURN_IF_ERROR(db.Send("DELETE FROM servers WHERE id = $1", {backend_.server}));
    return FreeWorldsOf(db, backend_.server);
  });
}

absl::Status SqlStore::EndLease(const Lease& lease) {
  return Write([&](Connection& db) {
    RETURN_IF_ERROR(LockLiveServer(db));
    RETURN_IF_ERROR(RequireLease(db, lease.world, lease.fence));
    RETURN_IF_ERROR(FoldCommits(db, backend_.server));
    return db.Send("UPDATE worlds SET owner = 0, fence = 0 WHERE id = $1", {lease.world});
  });
}

absl::Status SqlStore::FreeWorldsOf(Connection& db, int64_t server) {
  RETURN_IF_ERROR(FoldCommits(db, server));
  return db.Send("UPDATE worlds SET owner = 0, fence = 0 WHERE owner = $1", {server});
}

absl::StatusOr<int64_t> SqlStore::LockServer(Connection& db) const {
  return db.ReadInteger("UPDATE servers SET writes = writes + 1 WHERE id = $1 RETURNING writes",
                        {backend_.server});
}

absl::Status SqlStore::LockLiveServer(Connection& db) const {
  ASSIGN_OR_RETURN(const int64_t number, LockServer(db));
  return number != 0 ? absl::OkStatus() : absl::UnavailableError("this server's leases have run out");
}

absl::StatusOr<bool> SqlStore::LockWorld(Connection& db, std::string_view world, int64_t fence) const {
  ASSIGN_OR_RETURN(
      const int64_t held,
      db.ReadInteger(
          "UPDATE worlds SET epoch = epoch WHERE id = $1 AND fence = $2 AND owner = $3 RETURNING 1",
          {world, fence, backend_.server}));
  return held != 0;
}

absl::Status SqlStore::RequireLease(Connection& db, std::string_view world, int64_t fence) const {
  ASSIGN_OR_RETURN(const bool held, LockWorld(db, world, fence));
  if (held) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("this server no longer holds world '", world, "'"));
}

}  // namespace tactus::sql
