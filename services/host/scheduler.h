#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/steady_condition.h"
#include "services/host/alarm.h"
#include "services/host/clock.h"

namespace tactus {

// Work that is done in short turns, by one thread at a time, on one Scheduler.
class Job : public std::enable_shared_from_this<Job> {
 public:
  virtual ~Job() = default;

  // Returns when it next wants a turn, or kNever.
  virtual Instant TakeTurn() = 0;
  // Called by Scheduler::WatchLongTurns, while another thread is in TakeTurn or has just left it.
  virtual void WatchTurn() {}

 private:
  friend class Scheduler;

  using Queue = std::multimap<Instant, std::shared_ptr<Job>>;
  enum class Phase : uint8_t { kIdle, kWaiting, kReady, kRunning };

  // The scheduler's mutex guards these.
  Phase phase_ = Phase::kIdle;
  Queue::iterator place_;
  Instant woken_for_ = kNever;
};

// A job whose every turn is a call of `turn`.
std::shared_ptr<Job> MakeJob(std::function<Instant()> turn);

struct ThreadTraits {
  // As `top -H` and profilers show it: at most 15 bytes. Null for that of the process.
  const char* name = nullptr;
  // It asks the kernel to run it sooner after it wakes, in shorter slices. Its share of a core is the same.
  bool punctual = false;
  // Once a turn has taken this long, a spare thread stands in for its thread. Zero for no spares.
  Duration long_turn{};
};

// Gives jobs their turns on a pool of threads, earliest first. A job that still has work at the end of its
// turn gives way to others for as long as that turn took, so none can starve the rest.
class Scheduler {
 public:
  // The most threads that stand in for others at once.
  static constexpr int kMaxSpares = 32;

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

  // Calls WatchTurn on each job whose turn is a long one.
  void WatchLongTurns();
  // Leaves the thread that is in this job's turn to itself, and gives the job a turn on another. The caller
  // must see to it that this turn cannot end meanwhile, and that the thread uses nothing of the job's again.
  void Abandon(Job& job);

  // Waits for the turns that are running, unless they are abandoned, and gives no more.
  void Stop();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Worker {
    std::thread thread;
    // Set during a turn.
    std::shared_ptr<Job> job;
    Instant since;
    // A spare has taken its place.
    bool relieved = false;
    bool exited = false;
    // Its thread reads this with no lock, since the scheduler can be gone by then.
    std::atomic<bool> abandoned = false;
  };
  enum class Turn : uint8_t { kNoneDue, kTaken, kAbandoned };

  void Work(Worker& worker);
  // After kAbandoned the lock is not held.
  Turn RunOne(Worker& worker, Lock& lock);
  void AwaitTurn(Lock& lock);
  void Enqueue(Job& job, Instant at);
  // Wakes a thread, if otherwise none would start the next turn in time.
  void CoverNextTurn();

  // Relieves the workers whose turns grow long, until it stops.
  void Oversee();
  // Has the overseer look at that time, in place of any other.
  void LookAt(Instant time);
  // Before a thread sleeps: if no turn is running, none can grow long until the next one is due.
  void PutOffLook(Instant next_due);
  // Fills the places that are vacant, as far as there are spares.
  void FillPlaces();
  // For a worker that was relieved: returns once it has a place again.
  void AwaitPlace(Lock& lock);

  const Clock& clock_;
  const size_t max_workers_;
  const ThreadTraits traits_;
  std::mutex mutex_;
  // A thread with nothing to run watches the clock if no other will wake soon enough, and is otherwise idle.
  SteadyCondition watchers_;
  SteadyCondition idlers_;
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

  std::vector<std::shared_ptr<Worker>> workers_;
  // Places in the pool that no thread has.
  int vacancies_ = 0;
  // Spares that wait for a place, and the places that have been given to them.
  SteadyCondition spares_;
  int spare_count_ = 0;
  int offered_count_ = 0;
  // Wakes whoever waits in Stop.
  SteadyCondition changed_;
  // Wakes the overseer at `next_look_`, which is no later than any running turn grows long. Workers keep
  // putting it off, so the overseer of a pool with time to spare never wakes. Empty if there is no overseer.
  std::optional<Alarm> alarm_;
  Instant next_look_ = kNever;
  std::thread overseer_;
};

}  // namespace tactus
