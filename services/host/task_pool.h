#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace tactus {

// What calls are told once the server has begun to stop.
inline absl::Status ShuttingDown() { return absl::UnavailableError("the server is shutting down"); }

// Threads for calls that block or take long, with a bounded queue.
class TaskPool {
 public:
  TaskPool(int threads, size_t max_queued);
  ~TaskPool() { Stop(); }

  // Calls `done` once: with what `work` returns, or with the reason that it did not run.
  void Run(std::function<absl::Status()> work, std::function<void(absl::Status)> done);

  // Waits for the tasks that have started, and refuses all others.
  void Stop();

 private:
  struct Task {
    std::function<absl::Status()> work;
    std::function<void(absl::Status)> done;
  };

  void Work();

  const size_t max_queued_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> queue_;
  bool stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tactus
