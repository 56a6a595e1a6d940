#include "services/threads/thread_pool_executor.h"

#include "sim/base/check.h"

namespace tactus {

ThreadPoolExecutor::ThreadPoolExecutor(size_t concurrency) {
  TACTUS_CHECK(concurrency >= 1, "an executor needs at least the caller's thread");
  workers_.reserve(concurrency - 1);
  while (workers_.size() + 1 < concurrency) workers_.emplace_back([this] { Work(); });
}

ThreadPoolExecutor::~ThreadPoolExecutor() {
  stopping_ = true;
  has_work_.Notify();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPoolExecutor::Run(size_t count, FunctionRef<void(size_t)> task) {
  if (count <= 1 || workers_.empty() || busy_.exchange(true)) {
    for (size_t index = 0; index < count; ++index) task(index);
    return;
  }
  task_ = &task;
  count_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  has_work_.Notify();
  RunUnclaimedTasks();
  finished_.Await([this] { return unfinished_ == 0; });
  busy_ = false;
}

void ThreadPoolExecutor::Work() {
  while (!stopping_) {
    has_work_.Await([this] { return unclaimed_ > 0 || stopping_; });
    RunUnclaimedTasks();
  }
}

void ThreadPoolExecutor::RunUnclaimedTasks() {
  size_t finished = 0;
  // A count left over from an earlier job does no harm: a swap that succeeds claims a task of this one.
  for (size_t left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    (*task_)(count_ - left);
    ++finished;
    left = unclaimed_;
  }
  if (finished > 0 && unfinished_.fetch_sub(finished) == finished) finished_.Notify();
}

}  // namespace tactus
