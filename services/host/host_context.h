#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "services/host/admin_log.h"
#include "services/host/clock.h"
#include "services/host/limits.h"
#include "services/host/scheduler.h"
#include "services/host/tick_phases.h"
#include "services/memory/memory_budget.h"
#include "services/telemetry/metrics.h"
#include "sim/netplay/host/host_time.h"
#include "sim/netplay/host/plain_encoder.h"

namespace tactus {
class DatagramRouter;

// How a host treats its clients.
struct StreamOptions {
  // It must outlive the host.
  const netplay::PlainEncoder* plain = &netplay::kNoPlainEncoder;
  netplay::Timeouts timeouts;
  // Compares a game's own serializers with the generic path, and logs the first difference in each world.
  bool check_serializers = false;
  // Null if every client stays on its stream. It must outlive the host.
  DatagramRouter* datagrams = nullptr;
};

// What all of a host's worlds share. It outlives them.
struct HostContext {
  const Clock& clock;
  Scheduler& workers;
  Scheduler& encoders;
  AdminLog& log;
  Metrics& metrics;
  StreamOptions clients;
  Limits limits;
  // Has a world deleted, unless it is in another epoch by then. It never blocks.
  std::function<void(const std::string& id, int64_t epoch)> expire;
  std::shared_ptr<MemoryBudget> memory = std::make_shared<MemoryBudget>();
  mutable TickPhases phases;
  // The sum of every EntityShare.
  mutable std::atomic<int64_t> entities = 0;
  // The same, without what is only reserved.
  mutable std::atomic<int64_t> live_entities = 0;
  // How many of those shares are a world's, and not empty.
  mutable std::atomic<int64_t> populated_worlds = 0;
  // Set once the server is stopping.
  mutable std::atomic<bool> refuses_long_work = false;
  // When a StreamMemory last had no room.
  mutable std::atomic<Instant> streams_refused_at = Instant::min();
};

}  // namespace tactus
