#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include "services/threads/spin_condition.h"
#include "sim/base/executor.h"
#include "sim/base/function_ref.h"

namespace tactus {

// Runs a world's parallel passes on a fixed set of threads, one of which is the caller's.
//
// Run never allocates, and never waits for a thread to wake up: whoever is awake takes the tasks. Any
// thread may call it, a task too. A call that finds the pool busy runs its tasks by itself.
class ThreadPoolExecutor final : public Executor {
 public:
  // Starts `concurrency - 1` threads. It must be at least 1.
  explicit ThreadPoolExecutor(size_t concurrency);
  ~ThreadPoolExecutor() override;

  size_t concurrency() const override { return workers_.size() + 1; }
  void Run(size_t count, FunctionRef<void(size_t)> task) override;

 private:
  static constexpr size_t kCacheLineBytes = 64;

  void Work();
  void RunUnclaimedTasks();

  // The current job. A worker reads these only while it holds a claim, which keeps the job from ending.
  const FunctionRef<void(size_t)>* task_ = nullptr;
  size_t count_ = 0;

  alignas(kCacheLineBytes) std::atomic<size_t> unclaimed_ = 0;
  std::atomic<bool> stopping_ = false;
  SpinCondition has_work_;

  alignas(kCacheLineBytes) std::atomic<size_t> unfinished_ = 0;
  std::atomic<bool> busy_ = false;
  SpinCondition finished_;

  std::vector<std::thread> workers_;
};

}  // namespace tactus
