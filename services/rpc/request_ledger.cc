#include "services/rpc/request_ledger.h"

#include <utility>

#include "absl/status/status.h"

namespace tactus::rpc {

void RequestLedger::Begin(const std::string& key, uint64_t fingerprint, Attempt attempt) {
  std::unique_lock lock(mutex_);
  const auto answer = [&](const absl::StatusOr<std::string>& result) {
    lock.unlock();
    attempt.answer(result);
  };
  const auto [place, is_new] = entries_.try_emplace(key, Entry{.fingerprint = fingerprint});
  Entry& entry = place->second;
  if (!is_new) {
    if (entry.fingerprint != fingerprint) return answer(RequestIdIsTaken());
    if (entry.waiting.size() == kMaxWaiting) {
      return answer(absl::AbortedError("too many calls with this request_id are waiting for the first"));
    }
    return entry.waiting.push_back(std::move(attempt));
  }
  lock.unlock();
  attempt.run();
}

void RequestLedger::End(const std::string& key, const std::optional<std::string>& response) {
  std::unique_lock lock(mutex_);
  Entry entry = std::move(entries_.extract(key).mapped());
  lock.unlock();
  for (Attempt& attempt : entry.waiting)
    response ? attempt.answer(*response) : Begin(key, entry.fingerprint, std::move(attempt));
}

}  // namespace tactus::rpc
