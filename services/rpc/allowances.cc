#include "services/rpc/allowances.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace tactus::rpc {
namespace {

int64_t MaxStreams(const Caller& caller) { return caller.max_streams.value_or(Claims::kDefaultMaxStreams); }

absl::Status Exceeded(const Caller& caller, int64_t limit, std::string_view what) {
  return absl::ResourceExhaustedError(
      absl::StrCat("this ", NameOf(caller.role), " has reached its limit of ", limit, what));
}

}  // namespace

absl::Status Allowances::TakeCall(const Caller& caller, Time now) {
  if (caller.is_admin()) return absl::OkStatus();
  const int64_t rate = kCallsPerSecond * MaxStreams(caller);
  const std::lock_guard lock(mutex_);
  Time& debt_until = uses_[caller.identity].debt_until;
  const Time after = std::max(debt_until, now) + Time::duration(std::chrono::seconds(1)) / rate;
  if (after - now > kBurst) return Exceeded(caller, rate, " calls a second");
  debt_until = after;
  return absl::OkStatus();
}

absl::Status Allowances::TakeStream(const Caller& caller) {
  if (caller.is_admin()) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  int64_t& streams = uses_[caller.identity].streams;
  if (streams >= MaxStreams(caller)) return Exceeded(caller, MaxStreams(caller), " streams");
  ++streams;
  return absl::OkStatus();
}

void Allowances::ReturnStream(const Caller& caller) {
  if (caller.is_admin()) return;
  const std::lock_guard lock(mutex_);
  --uses_[caller.identity].streams;
}

void Allowances::Prune(Time now) {
  const std::lock_guard lock(mutex_);
  absl::erase_if(
      uses_, [&](const auto& entry) { return entry.second.streams == 0 && entry.second.debt_until <= now; });
}

}  // namespace tactus::rpc
