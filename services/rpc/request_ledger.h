#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace tactus::rpc {

inline absl::Status RequestIdIsTaken() {
  return absl::InvalidArgumentError("request_id was already used for a different request");
}

// Lets one call with a request id run at a time, and remembers recent answers. Receipts in the store do that
// for longer, and across restarts. Safe from any thread.
class RequestLedger {
 public:
  // Retries that can wait for one call that is still running.
  static constexpr size_t kMaxWaiting = 16;
  // What an entry counts as, besides its key and its response.
  static constexpr size_t kEntryOverhead = 256;

  // Exactly one of the two is called, now or on the thread that ends an earlier attempt.
  struct Attempt {
    // Do the work, and then call End.
    std::function<void()> run;
    // The response of an earlier attempt, or a refusal.
    std::function<void(const absl::StatusOr<std::string>&)> answer;
  };

  // Past `max_bytes` it forgets the oldest finished calls.
  explicit RequestLedger(size_t max_bytes) : max_bytes_(max_bytes) {}

  // `fingerprint` stands for the rest of the request, which a retry must repeat.
  void Begin(const std::string& key, uint64_t fingerprint, Attempt attempt);
  // A failed attempt has no response, and is forgotten.
  void End(const std::string& key, std::optional<std::string> response);

 private:
  struct Entry {
    uint64_t fingerprint = 0;
    std::vector<Attempt> waiting;
    // Empty while it runs.
    std::optional<std::string> response;
  };

  static size_t Cost(const std::string& key, const Entry& entry);

  const size_t max_bytes_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;
  // Keys, oldest first, and what their entries cost.
  std::deque<std::string> finished_;
  size_t bytes_ = 0;
};

}  // namespace tactus::rpc
