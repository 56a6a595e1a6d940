#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "services/host/clock.h"
#include "services/host/journal_writer.h"
#include "services/store/store.h"

namespace tactus {

// Renews a server's leases, and tells the journal how long they last by this server's clock. Safe from any
// thread.
class LeaseKeeper {
 public:
  LeaseKeeper(Store& store, JournalWriter& journal, const Clock& clock, Duration lease)
      : store_(store), journal_(journal), clock_(clock), lease_(lease) {}

  // Where clients reach this server, from the next renewal on.
  void SetAddress(std::string address);
  // Blocks.
  absl::Status Renew();
  // False if this server's own leases have lately begun or run out, or a renewal has failed or stalled.
  // The database may have been away for everybody, so the others get a lease's time to come back.
  bool MayEndOthersLeases() const;

 private:
  Store& store_;
  JournalWriter& journal_;
  const Clock& clock_;
  const Duration lease_;

  std::mutex mutex_;
  std::string address_;
  std::atomic<Instant> end_ = store_.shared() ? Instant() : kNever;
  std::atomic<Instant> hold_back_until_ = Instant();
};

}  // namespace tactus
