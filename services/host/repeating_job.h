#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "services/host/scheduler.h"

namespace tactus {

// Runs `work` on one of the scheduler's threads after each `period`, until the scheduler stops. Waking the
// job brings its next run forward.
inline std::shared_ptr<Job> Repeat(Scheduler& scheduler, const Clock& clock, Duration period,
                                   std::function<void()> work) {
  struct RepeatingJob final : Job {
    Instant TakeTurn() override { return turn(); }

    std::function<Instant()> turn;
  };
  const auto job = std::make_shared<RepeatingJob>();
  job->turn = [&clock, period, work = std::move(work)] {
    work();
    return clock.Now() + period;
  };
  scheduler.Wake(*job, clock.Now() + period);
  return job;
}

}  // namespace tactus
