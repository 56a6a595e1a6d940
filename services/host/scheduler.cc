#include "services/host/scheduler.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace tactus {
namespace {

constexpr Duration kPunctualSlice = std::chrono::microseconds(500);

// The first version of struct sched_attr, which older C libraries lack.
struct SchedulingAttributes {
  uint32_t size = sizeof(SchedulingAttributes);
  uint32_t policy = SCHED_OTHER;
  uint64_t flags = 0;
  int32_t nice = 0;
  uint32_t priority = 0;
  uint64_t runtime = 0;
  uint64_t deadline = 0;
  uint64_t period = 0;
};

void ApplyToThisThread(const ThreadTraits& traits) {
  if (traits.name != nullptr) pthread_setname_np(pthread_self(), traits.name);
  if (!traits.punctual || sched_getscheduler(0) != SCHED_OTHER) return;
  // It needs no privilege. Linux takes the runtime for a slice from 6.12 on, and ignores it before.
  const SchedulingAttributes attributes{.nice = getpriority(PRIO_PROCESS, 0),
                                        .runtime = kPunctualSlice.count()};
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

// A job whose every turn is a call of one function.
struct FunctionJob final : Job {
  explicit FunctionJob(std::function<Instant()> function) : turn(std::move(function)) {}
  Instant TakeTurn() override { return turn(); }

  const std::function<Instant()> turn;
};

}  // namespace

Scheduler::Scheduler(const Clock& clock, int threads, ThreadTraits traits) : clock_(clock) {
  threads_.reserve(threads);
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this, traits] {
      ApplyToThisThread(traits);
      Work();
    });
  }
}

void Scheduler::Wake(Job& job, Instant at) {
  const std::lock_guard lock(mutex_);
  if (stopped_ || at == kNever || job.phase_ == Job::Phase::kReady) return;
  if (job.phase_ == Job::Phase::kRunning) {
    job.woken_for_ = std::min(job.woken_for_, at);
    return;
  }
  if (job.phase_ == Job::Phase::kWaiting) {
    if (job.place_->first <= at) return;
    waiting_.erase(job.place_);
  }
  Enqueue(job, at);
  if (job.place_ == waiting_.begin()) CoverNextTurn();
}

void Scheduler::Post(std::function<void()> work) {
  Wake(*std::make_shared<FunctionJob>([work = std::move(work)] {
    work();
    return kNever;
  }));
}

std::shared_ptr<Job> Scheduler::Repeat(Duration period, std::function<void()> work) {
  const auto job = std::make_shared<FunctionJob>([this, period, work = std::move(work)] {
    work();
    return clock_.Now() + period;
  });
  Wake(*job, clock_.Now() + period);
  return job;
}

bool Scheduler::RunOne() {
  std::unique_lock lock(mutex_);
  const bool ran = RunOne(lock);
  CoverNextTurn();
  return ran;
}

Instant Scheduler::NextDue() {
  const std::lock_guard lock(mutex_);
  if (!ready_.empty()) return clock_.Now();
  return waiting_.empty() ? kNever : waiting_.begin()->first;
}

void Scheduler::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  watchers_.notify_all();
  idlers_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  // Destroyed after the lock is released.
  Job::Queue dropped;
  const std::lock_guard lock(mutex_);
  dropped.merge(waiting_);
  dropped.merge(ready_);
}

void Scheduler::Work() {
  std::unique_lock lock(mutex_);
  while (!stopped_) {
    if (RunOne(lock)) continue;
    if (const Instant due = waiting_.empty() ? kNever : waiting_.begin()->first; due < watched_) {
      watched_ = due;
      watchers_.wait_for(lock, due - clock_.Now());
      if (watched_ == due) watched_ = kNever;
    } else {
      ++idle_count_;
      idlers_.wait(lock, [this] { return stopped_ || woken_count_ > 0; });
      --woken_count_;
    }
  }
}

bool Scheduler::RunOne(std::unique_lock<std::mutex>& lock) {
  const Instant start = clock_.Now();
  while (!waiting_.empty() && waiting_.begin()->first <= start) {
    ready_.insert(waiting_.extract(waiting_.begin()))->second->phase_ = Job::Phase::kReady;
  }
  if (ready_.empty()) return false;
  std::shared_ptr<Job> job = std::move(ready_.extract(ready_.begin()).mapped());
  job->phase_ = Job::Phase::kRunning;
  job->woken_for_ = kNever;
  CoverNextTurn();

  lock.unlock();
  const Instant wanted = job->TakeTurn();
  const Instant end = clock_.Now();
  lock.lock();

  const Instant next = std::min(wanted, job->woken_for_);
  if (next <= end) {
    job->phase_ = Job::Phase::kReady;
    ready_.emplace(end + (end - start), std::move(job));
  } else if (next != kNever) {
    Enqueue(*job, next);
  } else {
    job->phase_ = Job::Phase::kIdle;
    // This can be the last reference to a large world.
    lock.unlock();
    job.reset();
    lock.lock();
  }
  return true;
}

void Scheduler::Enqueue(Job& job, Instant at) {
  job.phase_ = Job::Phase::kWaiting;
  job.place_ = waiting_.emplace(at, job.shared_from_this());
}

void Scheduler::CoverNextTurn() {
  if (ready_.empty() && (waiting_.empty() || watched_ <= waiting_.begin()->first)) return;
  if (idle_count_ == 0) return watchers_.notify_one();
  --idle_count_;
  ++woken_count_;
  idlers_.notify_one();
}

}  // namespace tactus
