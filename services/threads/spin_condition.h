#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tactus {

// A condition variable for waits that are usually shorter than a sleep and a wake-up. The condition
// must be made of atomics that are read and written in sequentially consistent order.
class SpinCondition {
 public:
  // Long enough to bridge the serial work between two parallel passes of one tick.
  static constexpr std::chrono::microseconds kSpinTime{200};

  // Returns once `holds()` has been true. Spins for kSpinTime, and then sleeps.
  template <class Condition>
  void Await(const Condition& holds) {
    if (holds() || Spin(holds)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  // Call after making the condition true. It costs one load while nobody sleeps.
  void Notify() {
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

 private:
  template <class Condition>
  static bool Spin(const Condition& holds) {
    constexpr int kPollsBetweenYields = 64;
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    do {
      for (int poll = 0; poll < kPollsBetweenYields; ++poll) {
        if (holds()) return true;
        Relax();
      }
      // With more threads than cores, the one that we wait for may need this core.
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
  }

  static void Relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace tactus
