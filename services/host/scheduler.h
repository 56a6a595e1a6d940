#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "services/host/clock.h"

namespace tactus {

// Work that is done in short turns, by one thread at a time, on one Scheduler.
class Job : public std::enable_shared_from_this<Job> {
 public:
  virtual ~Job() = default;

  // Returns when it next wants a turn, or kNever.
  virtual Instant TakeTurn() = 0;

 private:
  friend class Scheduler;

  using Queue = std::multimap<Instant, std::shared_ptr<Job>>;
  enum class Phase : uint8_t { kIdle, kWaiting, kReady, kRunning };

  // The scheduler's mutex guards these.
  Phase phase_ = Phase::kIdle;
  Queue::iterator place_;
  Instant woken_for_ = kNever;
};

struct ThreadTraits {
  // As `top -H` and profilers show it: at most 15 bytes. Null for that of the process.
  const char* name = nullptr;
  // It asks the kernel to run it sooner after it wakes, in shorter slices. Its share of a core is the same.
  bool punctual = false;
};

// Gives jobs their turns on a fixed pool of threads, earliest first. A job that still has work at the
// end of its turn gives way to others for as long as that turn took, so none can starve the rest.
class Scheduler {
 public:
  // With no threads, turns happen only in RunOne.
  Scheduler(const Clock& clock, int threads, ThreadTraits traits = {});
  ~Scheduler() { Stop(); }

  // Makes sure that a turn starts after this call, and as soon after `at` as it can, or earlier. A
  // shared_ptr must own the job.
  void Wake(Job& job, Instant at);
  void Wake(Job& job) { Wake(job, clock_.Now()); }

  // Runs `work` on one of its threads, unless it stops first.
  void Post(std::function<void()> work);
  // Runs `work` after each `period`, until it stops. Waking the job brings its next run forward.
  std::shared_ptr<Job> Repeat(Duration period, std::function<void()> work);

  // Runs one turn on this thread. False if none is due.
  bool RunOne();
  // When the next turn is due, or kNever.
  Instant NextDue();

  // Waits for the turns that are running, and gives no more.
  void Stop();

 private:
  void Work();
  bool RunOne(std::unique_lock<std::mutex>& lock);
  void Enqueue(Job& job, Instant at);
  // Wakes a thread, if otherwise none would start the next turn in time.
  void CoverNextTurn();

  const Clock& clock_;
  std::mutex mutex_;
  // A thread with nothing to run watches the clock if no other will wake soon enough, and is otherwise idle.
  std::condition_variable watchers_;
  std::condition_variable idlers_;
  // Idle threads that have not been told to wake, and those that have.
  int idle_count_ = 0;
  int woken_count_ = 0;
  // A watcher will wake by then.
  Instant watched_ = kNever;
  // By when they are due.
  Job::Queue waiting_;
  // Those that are due, in the order that they will run.
  Job::Queue ready_;
  bool stopped_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tactus
