#pragma once

#include <functional>
#include <thread>
#include <utility>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace tactus {

// Runs `work` on a thread of its own after each `period`, for as long as it exists.
class Ticker {
 public:
  Ticker(absl::Duration period, std::function<void()> work)
      : thread_([this, period, work = std::move(work)] {
          while (!stop_.WaitForNotificationWithTimeout(period)) work();
        }) {}
  ~Ticker() {
    stop_.Notify();
    thread_.join();
  }

 private:
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace tactus
