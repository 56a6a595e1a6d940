#pragma once

#include <cstddef>
#include <cstdint>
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

// Lets one call with a request id run at a time. It knows only the calls that are running: one that has
// succeeded has a receipt in the store by then. Safe from any thread.
class RequestLedger {
 public:
  // Retries that can wait for one call that is still running.
  static constexpr size_t kMaxWaiting = 16;

  // Exactly one of the two is called, now or on the thread that ends an earlier attempt.
  struct Attempt {
    // Do the work, and then call End.
    std::function<void()> run;
    // The response of the attempt that it waited for, or a refusal.
    std::function<void(const absl::StatusOr<std::string>&)> answer;
  };

  // `fingerprint` stands for the rest of the request, which a retry must repeat.
  void Begin(const std::string& key, uint64_t fingerprint, Attempt attempt);
  // A failed attempt has no response, and the next that waits then runs.
  void End(const std::string& key, const std::optional<std::string>& response);

 private:
  struct Entry {
    uint64_t fingerprint = 0;
    std::vector<Attempt> waiting;
  };

  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace tactus::rpc
