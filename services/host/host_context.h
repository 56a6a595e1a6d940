#pragma once

#include "services/host/admin_log.h"
#include "services/host/clock.h"
#include "services/host/limits.h"
#include "services/host/scheduler.h"
#include "services/host/viewer.h"
#include "services/telemetry/metrics.h"

namespace tactus {

// What all of a host's worlds share. It outlives them.
struct HostContext {
  const Clock& clock;
  Scheduler& workers;
  Scheduler& encoders;
  AdminLog& log;
  Metrics& metrics;
  GhostEncoder encode;
  Limits limits;
};

}  // namespace tactus
