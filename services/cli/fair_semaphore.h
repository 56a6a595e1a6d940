#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>

namespace tactus::cli {

// A counting semaphore that admits threads in the order that they came, so that none starves, which
// std::counting_semaphore does not promise. Hold it with std::lock_guard.
class FairSemaphore {
 public:
  explicit FairSemaphore(size_t permits) : free_(permits) {}

  void lock() {
    std::unique_lock guard(mutex_);
    if (free_ > 0) {
      --free_;
      return;
    }
    Waiter waiter;
    waiters_.push_back(&waiter);
    waiter.woken.wait(guard, [&] { return waiter.admitted; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    if (waiters_.empty()) {
      ++free_;
      return;
    }
    waiters_.front()->admitted = true;
    waiters_.front()->woken.notify_one();
    waiters_.pop_front();
  }

 private:
  struct Waiter {
    std::condition_variable woken;
    bool admitted = false;
  };

  std::mutex mutex_;
  size_t free_;
  std::deque<Waiter*> waiters_;
};

}  // namespace tactus::cli
