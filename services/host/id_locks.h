#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace tactus {

// A mutex for each world's id, held by whoever changes what the store has under it.
class IdLocks {
 public:
  // Lets go when it is destroyed.
  using Held = std::shared_ptr<const void>;

  [[nodiscard]] Held Lock(const std::string& id) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !held_.contains(id); });
    return Take(id);
  }
  // Null if it is held.
  [[nodiscard]] Held TryLock(const std::string& id) {
    const std::lock_guard lock(mutex_);
    return held_.contains(id) ? nullptr : Take(id);
  }

 private:
  Held Take(const std::string& id) {
    held_.insert(id);
    return {this, [this, id](const void*) {
              const std::lock_guard lock(mutex_);
              held_.erase(id);
              freed_.notify_all();
            }};
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::set<std::string> held_;
};

}  // namespace tactus
