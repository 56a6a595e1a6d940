// How a host comes by worlds that are already in the store, and how it loses them.
#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/host/host.h"
#include "services/journal/history.h"

namespace tactus {
namespace {

constexpr int kRoundsPerLease = 5;
// A world that no server can open stays this long with each, where an operator can see why.
constexpr int kLeasesBetweenOffers = 12;
constexpr Duration kWatchPeriod = std::chrono::milliseconds(100);
// Servers that look at the same time share the worlds in lots of this many.
constexpr int64_t kWorldsPerClaim = 32;

}  // namespace

absl::Status Host::StartKeeping(bool recover_in_background) {
  const Duration round = Duration(journals_.options.lease) / kRoundsPerLease;
  const auto report = [this](std::string_view what, const absl::Status& status) {
    if (status.ok()) return;
    context_.metrics.store_errors.Increment();
    LOG_EVERY_N_SEC(ERROR, 10) << what << ": " << status.message();
  };
  RETURN_IF_ERROR(leases_.Renew());
  if (store_.shared())
    lease_threads_.Repeat(round, [this, report] { report("cannot renew the leases", leases_.Renew()); });
  lease_threads_.Repeat(kWatchPeriod, [this] { WatchStore(); });
  // A world that the store cannot give now is tried again in each round.
  const auto reconcile = [this, report] {
    report("cannot take up every world", Reconcile());
    recovered_ = true;
  };
  if (!recover_in_background) reconcile();
  reconciler_ = adoption_thread_.Repeat(round, reconcile);
  if (recover_in_background) adoption_thread_.Wake(*reconciler_);
  workers_.Repeat(kMaxSilence / 10, [this] { last_worker_turn_ = context_.clock.Now(); });
  checkpoint_thread_.Repeat(ReceiptKeeper::kSweepPeriod,
                            [this, report] { report("cannot drop old receipts", receipts_.Sweep()); });
  return absl::OkStatus();
}

absl::Status Host::Announce(std::string address, std::function<void(bool)> on_health) {
  {
    const std::lock_guard lock(mutex_);
    on_health_ = std::move(on_health);
    healthy_ = true;
  }
  return Advertise(std::move(address));
}

absl::Status Host::Advertise(std::string address) {
  leases_.SetAddress(std::move(address));
  return store_.shared() ? leases_.Renew() : absl::OkStatus();
}

HostHealth Host::Health() const {
  const Instant now = context_.clock.Now();
  const bool store_healthy = writer_->Trouble(now).ok();
  const std::lock_guard lock(mutex_);
  return {now - last_worker_turn_.load() < kMaxSilence, recovered_, store_healthy, std::ssize(worlds_)};
}

void Host::WatchStore() {
  const Instant now = context_.clock.Now();
  writer_->FailOverdue(now);
  const absl::Status trouble = writer_->Trouble(now);
  context_.metrics.store_healthy.Set(trouble.ok() ? 1 : 0);
  context_.metrics.journal_lag.Set(Seconds(writer_->Lag(now)));
  std::unique_lock lock(mutex_);
  if (std::exchange(healthy_, trouble.ok()) == trouble.ok()) return;
  const std::function<void(bool)> tell = on_health_;
  lock.unlock();
  LOG_IF(WARNING, !trouble.ok()) << "changes are refused: " << trouble.message();
  LOG_IF(INFO, trouble.ok()) << "changes are accepted again";
  if (tell) tell(trouble.ok());
}

absl::Status Host::AfterWrite(absl::Status status) {
  if (absl::IsUnavailable(status) || absl::IsAborted(status)) adoption_thread_.Wake(*reconciler_);
  return status;
}

absl::Status Host::Reconcile() {
  absl::Status status = ReviewOwnWorlds();
  status.Update(OfferUnopenedWorlds());
  if (leases_.MayEndOthersLeases()) status.Update(store_.EndLapsedLeases());
  status.Update(AdoptFreeWorlds());
  return status;
}

absl::Status Host::ReviewOwnWorlds() {
  ASSIGN_OR_RETURN(const std::vector<WorldRecord> own, store_.ListWorlds({Owner::kThisServer}));
  std::vector<std::string> doubtful;
  {
    const std::lock_guard lock(mutex_);
    for (const WorldRecord& record : own) {
      const auto hosted = worlds_.find(record.id());
      if (hosted == worlds_.end() || hosted->second.lease != record.lease) doubtful.push_back(record.id());
    }
    for (const auto& [id, tenure] : worlds_) {
      if (!std::ranges::binary_search(own, id, {}, &WorldRecord::id)) doubtful.push_back(id);
    }
  }
  for (const std::string& id : doubtful) {
    // The list can be out of date. With the lock, the store and the host must agree.
    const IdLocks::Held lock = ids_.TryLock(id);
    const absl::StatusOr<Tenure> tenure = FindTenure(id);
    if (lock == nullptr || !tenure.ok()) continue;
    const absl::StatusOr<WorldRecord> record = store_.FindWorld(id);
    if (!record.ok() && !absl::IsNotFound(record.status())) return record.status();
    if (record.ok() && record->lease == tenure->lease) continue;
    LOG(WARNING) << "world " << id << ": it is no longer this server's";
    Drop(*tenure, Locate(id));
  }
  return Adopt(std::move(doubtful));
}

// Another server can be of a build that opens them.
absl::Status Host::OfferUnopenedWorlds() {
  const Instant now = context_.clock.Now();
  std::vector<std::string> due;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, tenure] : worlds_) {
      if (tenure.offer_at <= now) due.push_back(id);
    }
  }
  for (const std::string& id : due) {
    const IdLocks::Held lock = ids_.TryLock(id);
    const Tenure tenure = FindTenure(id).value_or(Tenure());
    if (lock == nullptr || tenure.offer_at > now) continue;
    RETURN_IF_ERROR(store_.EndLease(tenure.lease));
    LOG(INFO) << "world " << id << ": it is offered to the other servers";
    strangers_.erase(tenure.lease.history);  // The others get a whole lease.
    Drop(tenure, Locate(id));
  }
  return absl::OkStatus();
}

absl::Status Host::AdoptFreeWorlds() {
  absl::Status status;
  std::map<int64_t, Instant> strangers;
  for (WorldQuery query{Owner::kNobody}; !stopping_;) {
    query.limit = kWorldsPerClaim;
    // No other server could take what is past the limit.
    if (store_.shared()) {
      const std::lock_guard lock(mutex_);
      query.limit = std::min(query.limit, limits().max_worlds - std::ssize(worlds_) - places_reserved_);
      if (context_.entities >= limits().max_entities) break;
    }
    if (query.limit <= 0) break;
    ASSIGN_OR_RETURN(const std::vector<WorldRecord> free, store_.ListWorlds(query));
    if (free.empty()) break;
    std::vector<std::string> ids;
    for (const WorldRecord& record : free) {
      if (!ShouldLeaveToOthers(record, strangers)) ids.push_back(record.id());
    }
    status.Update(Adopt(std::move(ids)));
    query.after = free.back().id();
  }
  strangers_ = std::move(strangers);
  return status;
}

// While two builds run side by side, one that can open the world gets the first chance.
bool Host::ShouldLeaveToOthers(const WorldRecord& record, std::map<int64_t, Instant>& seen) const {
  const Rules own = RulesOf(*games_.Choose(record.rules.game));
  const Rules& theirs = record.rules;
  const bool can_upgrade = record.clean && theirs.game == own.game &&
                           theirs.game_version <= own.game_version &&
                           theirs.built_in_version <= own.built_in_version;
  if (!store_.shared()) return false;
  if (own.CanReplay(theirs) || can_upgrade) {
    const std::lock_guard lock(mutex_);
    if (!unopened_.contains(record.lease.history)) return false;
  }
  const Instant now = context_.clock.Now();
  const auto before = strangers_.find(record.lease.history);
  const Instant since = seen[record.lease.history] = before == strangers_.end() ? now : before->second;
  return now - since < journals_.options.lease;
}

absl::Status Host::Adopt(std::vector<std::string> ids) {
  std::vector<IdLocks::Held> locks;
  std::erase_if(ids, [&](const std::string& id) {
    return locks.emplace_back(ids_.TryLock(id)) == nullptr || !absl::IsNotFound(Find(id).status());
  });
  if (ids.empty()) return absl::OkStatus();
  ++claims_;
  return recovery_.Run(ids, {}, [this](RecoveredWorld recovered) { TakeUp(std::move(recovered)); });
}

void Host::TakeUp(RecoveredWorld recovered) {
  const auto& [record, world, note, wants_checkpoint, seats] = recovered;
  context_.metrics.RecordRecovery(world.ok());
  const RecoveredPast past{checkpointer_->OldestTick(record.lease).value_or(0), wants_checkpoint, seats};
  Instant offer_at = kNever;
  if (const std::lock_guard lock(mutex_); world.ok()) {
    unopened_.erase(record.lease.history);
  } else if (store_.shared()) {
    const bool is_first_failure = unopened_.insert(record.lease.history).second;
    offer_at = context_.clock.Now() + journals_.options.lease * (is_first_failure ? 0 : kLeasesBetweenOffers);
  }
  if (!world.ok()) {
    Add(record, About("it cannot be loaded", world.status()), past, offer_at);
    return;
  }
  if (note.empty()) {
    LOG(INFO) << "world " << record.id() << ": it was taken up at tick " << world->state().tick();
  } else {
    LOG(WARNING) << "world " << record.id() << ": " << note;
    log_->Append({.world = record.id(),
                  .epoch = record.epoch,
                  .tick = world->state().tick(),
                  .category = "world",
                  .message = note});
  }
  Add(record, std::move(recovered.world), past);
}

absl::StatusOr<WorldInfo> Host::RecoverWorld(const std::string& id, int64_t max_dropped_frames) {
  const IdLocks::Held lock = ids_.Lock(id);
  ASSIGN_OR_RETURN(const Tenure failed, RequireTenure(id));
  const auto describe = [](WorldRunner& runner) { return runner.Describe(); };
  if (failed.world->Ask(describe).get().state != RunState::kFailed)
    return absl::FailedPreconditionError(absl::StrCat("world '", id, "' has not failed"));
  RETURN_IF_ERROR(CheckStore());
  RETURN_IF_ERROR(writer_->Flush());
  absl::Status outcome = absl::UnavailableError(absl::StrCat("world '", id, "' has moved; try again"));
  const auto replace = [&](RecoveredWorld recovered) {
    outcome = recovered.world.status();
    TakeUp(std::move(recovered));
    failed.world->Close(
        absl::UnavailableError(absl::StrCat("world '", id, "' is being recovered; try again")));
  };
  RETURN_IF_ERROR(AfterWrite(
      recovery_.Run({&id, 1}, {.forget_attempts = true, .max_dropped_frames = max_dropped_frames}, replace)));
  if (!outcome.ok()) return About(absl::StrCat("world '", id, "'"), outcome);
  log_->Flush().IgnoreError();
  ASSIGN_OR_RETURN(const std::shared_ptr<HostedWorld> hosted, Find(id));
  return hosted->Ask(describe).get();
}

}  // namespace tactus
