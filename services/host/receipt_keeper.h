#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "services/host/clock.h"
#include "services/store/store.h"

namespace tactus {

// Bounds the receipts in a store. Each stays for a whole hour, so that no retry within it runs twice. When
// room is short it is responses that go, and new request ids that are refused. Safe from any thread.
class ReceiptKeeper {
 public:
  static constexpr absl::Duration kAge = absl::Hours(1);
  static constexpr int64_t kMaxResponseBytes = int64_t{256} << 20;
  static constexpr Duration kSweepPeriod = std::chrono::minutes(1);

  ReceiptKeeper(Store& store, int64_t max_ids) : store_(store), max_ids_(max_ids) {}

  // Counts a request id that the store does not have, or gives kResourceExhausted. Only admins can use the
  // second half of the room, so that players cannot lock them out.
  absl::Status ReserveId(bool is_admin);
  // Drops what is too old or too large, and counts what is left. It blocks.
  absl::Status Sweep();

 private:
  Store& store_;
  const int64_t max_ids_;
  // Those of all servers at the last sweep, and this server's since.
  std::atomic<int64_t> ids_ = 0;
};

}  // namespace tactus
