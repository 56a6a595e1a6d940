#include "services/host/task_pool.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace tactus {

TaskPool::TaskPool(int threads, size_t max_queued) : max_queued_(max_queued) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

void TaskPool::Run(std::function<absl::Status()> work, std::function<void(absl::Status)> done) {
  std::unique_lock lock(mutex_);
  const bool stopped = stopped_;
  if (!stopped && queue_.size() < max_queued_) {
    queue_.push_back({std::move(work), std::move(done)});
    changed_.notify_one();
    return;
  }
  lock.unlock();
  done(stopped ? ShuttingDown()
               : absl::ResourceExhaustedError(
                     absl::StrCat("the server is busy: ", max_queued_, " calls are waiting")));
}

void TaskPool::Stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  const std::deque<Task> refused = std::exchange(queue_, {});
  lock.unlock();
  changed_.notify_all();
  for (const Task& task : refused) task.done(ShuttingDown());
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void TaskPool::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_ || !queue_.empty(); });
    if (stopped_) return;
    const Task task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task.done(task.work());
  }
}

}  // namespace tactus
