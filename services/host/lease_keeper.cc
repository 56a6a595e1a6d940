#include "services/host/lease_keeper.h"

#include <utility>

#include "services/base/status.h"

namespace tactus {

void LeaseKeeper::SetAddress(std::string address) {
  const std::lock_guard lock(mutex_);
  address_ = std::move(address);
}

absl::Status LeaseKeeper::Renew() {
  const std::lock_guard lock(mutex_);
  const Instant asked = clock_.Now();
  absl::Status status = store_.RenewLeases(address_, absl::FromChrono(lease_));
  if (!store_.shared()) return status;
  const Instant answered = clock_.Now();
  if (!status.ok() || answered >= end_.load() || answered - asked >= lease_ / 2)
    hold_back_until_ = answered + lease_;
  RETURN_IF_ERROR(status);
  // Counted from before the database's count, and with a tenth to spare for clocks that run at other rates.
  journal_.SetLeaseEnd(end_ = asked + lease_ - lease_ / 10);
  return absl::OkStatus();
}

bool LeaseKeeper::MayEndOthersLeases() const {
  const Instant now = clock_.Now();
  return now < end_.load() && now >= hold_back_until_.load();
}

}  // namespace tactus
