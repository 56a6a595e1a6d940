#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>

namespace tactus::cli {

// Lets a few threads in at a time. Unlike a semaphore, it keeps them in the order that they came, so none
// starves. Hold it with std::lock_guard.
class Turnstile {
 public:
  explicit Turnstile(size_t places) : free_(places) {}

  void lock() {
    std::unique_lock guard(mutex_);
    if (free_ > 0) {
      --free_;
      return;
    }
    Waiter waiter;
    line_.push_back(&waiter);
    waiter.woken.wait(guard, [&] { return waiter.admitted; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    if (line_.empty()) {
      ++free_;
      return;
    }
    line_.front()->admitted = true;
    line_.front()->woken.notify_one();
    line_.pop_front();
  }

 private:
  struct Waiter {
    std::condition_variable woken;
    bool admitted = false;
  };

  std::mutex mutex_;
  size_t free_;
  std::deque<Waiter*> line_;
};

}  // namespace tactus::cli
