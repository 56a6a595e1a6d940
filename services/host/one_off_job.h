#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "services/host/scheduler.h"

namespace tactus {

// Runs `work` on one of the scheduler's threads, unless the scheduler stops first.
inline void RunOnce(Scheduler& scheduler, std::function<void()> work) {
  struct OneOffJob final : Job {
    Instant TakeTurn() override {
      work();
      return kNever;
    }

    std::function<void()> work;
  };
  const auto job = std::make_shared<OneOffJob>();
  job->work = std::move(work);
  scheduler.Wake(*job);
}

}  // namespace tactus
