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
    if (entry.response) return answer(*entry.response);
    if (entry.waiting.size() == kMaxWaiting) {
      return answer(absl::AbortedError("too many calls with this request_id are waiting for the first"));
    }
    return entry.waiting.push_back(std::move(attempt));
  }
  lock.unlock();
  attempt.run();
}

void RequestLedger::End(const std::string& key, std::optional<std::string> response) {
  std::unique_lock lock(mutex_);
  Entry& entry = entries_.at(key);
  const uint64_t fingerprint = entry.fingerprint;
  std::vector<Attempt> waiting = std::exchange(entry.waiting, {});
  if (response) {
    entry.response = std::move(response);
    finished_.push_back(key);
    bytes_ += Cost(key, entry);
  } else {
    entries_.erase(key);
  }
  while (bytes_ > max_bytes_ && finished_.size() > 1) {
    const auto oldest = entries_.extract(finished_.front());
    bytes_ -= Cost(oldest.key(), oldest.mapped());
    finished_.pop_front();
  }
  lock.unlock();
  for (Attempt& attempt : waiting) Begin(key, fingerprint, std::move(attempt));
}

size_t RequestLedger::Cost(const std::string& key, const Entry& entry) {
  return kEntryOverhead + 2 * key.size() + (entry.response ? entry.response->size() : 0);
}

}  // namespace tactus::rpc
