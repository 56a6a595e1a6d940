#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace tactus::rpc {

// Remembers calls by request id, so that a retry never does the work twice. Safe from any thread.
class RequestLedger {
 public:
  // Retries that can wait for one call that is still running.
  static constexpr size_t kMaxWaiting = 16;
  // What an entry counts as, besides its key and its response.
  static constexpr size_t kEntryOverhead = 256;

  // Exactly one of the two is called, now or on the thread that ends an earlier attempt.
  struct Attempt {
    // Do the work, and then call End. `progress` is what the last failed attempt gave End.
    std::function<void(int64_t progress)> run;
    // The response of an earlier attempt, or a refusal.
    std::function<void(const absl::StatusOr<std::string>&)> answer;
  };

  // Past `max_bytes` it forgets the oldest finished calls.
  explicit RequestLedger(size_t max_bytes) : max_bytes_(max_bytes) {}

  // `fingerprint` stands for the rest of the request, which a retry must repeat.
  void Begin(const std::string& key, uint64_t fingerprint, Attempt attempt);
  // A failed attempt has no response, and is forgotten unless it made progress.
  void End(const std::string& key, std::optional<std::string> response, int64_t progress);

 private:
  struct Entry {
    uint64_t fingerprint = 0;
    bool running = true;
    std::vector<Attempt> waiting;
    std::optional<std::string> response;
    int64_t progress = 0;
    // Its place in finished_, unless it is running.
    std::list<std::string>::iterator age;
  };

  static size_t Cost(const std::string& key, const Entry& entry);
  void Unlist(const std::string& key, const Entry& entry);

  const size_t max_bytes_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;
  // Keys, oldest first, and what their entries cost.
  std::list<std::string> finished_;
  size_t bytes_ = 0;
};

}  // namespace tactus::rpc
