#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "services/access/caller.h"

namespace tactus::rpc {

// Keeps one player or spectator from using up a server. An admin has no allowance. Every refusal is
// kResourceExhausted. Safe from any thread.
class Allowances {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // For each stream that the caller may have.
  static constexpr int64_t kCallsPerSecond = 4;
  // It can make this long's calls at once.
  static constexpr std::chrono::seconds kBurst{4};

  absl::Status TakeCall(const Caller& caller, Time now);
  absl::Status TakeStream(const Caller& caller);
  void ReturnStream(const Caller& caller);
  // Drops the callers that have their whole allowance.
  void Prune(Time now);

 private:
  struct Use {
    int64_t streams = 0;
    // When no call will count against it any more.
    Time debt_until;
  };

  std::mutex mutex_;
  absl::flat_hash_map<std::string, Use> uses_;
};

}  // namespace tactus::rpc
