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

struct FunctionJob final : Job {
  explicit FunctionJob(std::function<Instant()> function) : turn(std::move(function)) {}
  Instant TakeTurn() override { return turn(); }

  const std::function<Instant()> turn;
};

}  // namespace

std::shared_ptr<Job> MakeJob(std::function<Instant()> turn) {
  return std::make_shared<FunctionJob>(std::move(turn));
}

Scheduler::Scheduler(const Clock& clock, int threads, ThreadTraits traits)
    : clock_(clock), max_workers_(threads + kMaxSpares), traits_(traits), vacancies_(threads) {
  const std::lock_guard lock(mutex_);
  FillPlaces();
  if (threads == 0 || traits.long_turn <= Duration()) return;
  alarm_.emplace();
  overseer_ = std::thread([this] { Oversee(); });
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
  Wake(*MakeJob([work = std::move(work)] {
    work();
    return kNever;
  }));
}

std::shared_ptr<Job> Scheduler::Repeat(Duration period, std::function<void()> work) {
  std::shared_ptr<Job> job = MakeJob([this, period, work = std::move(work)] {
    work();
    return clock_.Now() + period;
  });
  Wake(*job, clock_.Now() + period);
  return job;
}

bool Scheduler::RunOne() {
  std::unique_lock lock(mutex_);
  Worker caller;
  const bool ran = RunOne(caller, lock) == Turn::kTaken;
  CoverNextTurn();
  return ran;
}

Instant Scheduler::NextDue() {
  const std::lock_guard lock(mutex_);
  if (!ready_.empty()) return clock_.Now();
  return waiting_.empty() ? kNever : waiting_.begin()->first;
}

void Scheduler::Stop() {
  // Destroyed after the lock is released.
  Job::Queue dropped;
  Lock lock(mutex_);
  stopped_ = true;
  for (SteadyCondition* condition : {&watchers_, &idlers_, &spares_, &changed_}) condition->NotifyAll();
  if (alarm_) alarm_->RingAfter({});
  // Until a thread has exited, it can still be abandoned.
  changed_.Wait(lock, [this] { return std::ranges::all_of(workers_, &Worker::exited); });
  const std::vector<std::shared_ptr<Worker>> workers = std::exchange(workers_, {});
  dropped.merge(waiting_);
  dropped.merge(ready_);
  lock.unlock();
  for (const auto& worker : workers) worker->thread.join();
  if (overseer_.joinable()) overseer_.join();
}

void Scheduler::Work(Worker& worker) {
  ApplyToThisThread(traits_);
  Lock lock(mutex_);
  while (!stopped_) {
    const Turn turn = RunOne(worker, lock);
    if (turn == Turn::kAbandoned) return;
    if (turn == Turn::kNoneDue) AwaitTurn(lock);
    if (!worker.relieved) continue;
    worker.relieved = false;
    AwaitPlace(lock);
  }
  worker.exited = true;
  changed_.NotifyAll();
}

void Scheduler::AwaitTurn(Lock& lock) {
  const Instant due = waiting_.empty() ? kNever : waiting_.begin()->first;
  PutOffLook(due);
  if (due < watched_) {
    watched_ = due;
    watchers_.WaitFor(lock, due - clock_.Now());
    if (watched_ == due) watched_ = kNever;
  } else {
    ++idle_count_;
    idlers_.Wait(lock, [this] { return stopped_ || woken_count_ > 0; });
    --woken_count_;
  }
}

Scheduler::Turn Scheduler::RunOne(Worker& worker, Lock& lock) {
  const Instant start = clock_.Now();
  while (!waiting_.empty() && waiting_.begin()->first <= start) {
    ready_.insert(waiting_.extract(waiting_.begin()))->second->phase_ = Job::Phase::kReady;
  }
  if (ready_.empty()) return Turn::kNoneDue;
  worker.job = std::move(ready_.extract(ready_.begin()).mapped());
  worker.since = start;
  Job& running = *worker.job;
  running.phase_ = Job::Phase::kRunning;
  running.woken_for_ = kNever;
  CoverNextTurn();
  if (start + traits_.long_turn < next_look_) LookAt(start + traits_.long_turn);

  lock.unlock();
  const Instant wanted = running.TakeTurn();
  if (worker.abandoned) return Turn::kAbandoned;
  const Instant end = clock_.Now();
  lock.lock();

  std::shared_ptr<Job> job = std::move(worker.job);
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
  return Turn::kTaken;
}

void Scheduler::Enqueue(Job& job, Instant at) {
  job.phase_ = Job::Phase::kWaiting;
  job.place_ = waiting_.emplace(at, job.shared_from_this());
}

void Scheduler::CoverNextTurn() {
  if (ready_.empty() && (waiting_.empty() || watched_ <= waiting_.begin()->first)) return;
  if (idle_count_ == 0) return watchers_.NotifyOne();
  --idle_count_;
  ++woken_count_;
  idlers_.NotifyOne();
}

// Spares.

void Scheduler::Oversee() {
  ApplyToThisThread({"overseer", traits_.punctual});
  Lock lock(mutex_);
  while (!stopped_) {
    const Instant now = clock_.Now();
    Instant next_look = kNever;
    for (const auto& worker : workers_) {
      if (worker->job == nullptr || worker->relieved) continue;
      const Instant long_from = worker->since + traits_.long_turn;
      worker->relieved = long_from <= now;
      if (worker->relieved) {
        ++vacancies_;
      } else {
        next_look = std::min(next_look, long_from);
      }
    }
    FillPlaces();
    LookAt(next_look);
    lock.unlock();
    alarm_->Wait();
    lock.lock();
  }
}

void Scheduler::LookAt(Instant time) {
  if (!alarm_ || stopped_) return;
  next_look_ = time;
  time == kNever ? alarm_->Cancel() : alarm_->RingAfter(time - clock_.Now());
}

void Scheduler::PutOffLook(Instant next_due) {
  const Instant time = next_due == kNever ? kNever : next_due + traits_.long_turn;
  const auto is_watched = [](const auto& worker) { return worker->job != nullptr && !worker->relieved; };
  if (next_look_ < time && std::ranges::none_of(workers_, is_watched)) LookAt(time);
}

void Scheduler::FillPlaces() {
  for (; vacancies_ > 0 && !stopped_; --vacancies_) {
    if (spare_count_ > 0) {
      --spare_count_;
      ++offered_count_;
      spares_.NotifyOne();
      continue;
    }
    if (workers_.size() >= max_workers_) return;
    const std::shared_ptr<Worker>& worker = workers_.emplace_back(std::make_shared<Worker>());
    worker->thread = std::thread([this, worker] { Work(*worker); });
  }
}

void Scheduler::AwaitPlace(Lock& lock) {
  CoverNextTurn();
  ++spare_count_;
  FillPlaces();
  spares_.Wait(lock, [this] { return stopped_ || offered_count_ > 0; });
  --offered_count_;
}

void Scheduler::WatchLongTurns() {
  std::vector<std::shared_ptr<Job>> jobs;
  {
    const std::lock_guard lock(mutex_);
    const Instant long_before = clock_.Now() - traits_.long_turn;
    for (const auto& worker : workers_) {
      if (worker->job != nullptr && worker->since <= long_before) jobs.push_back(worker->job);
    }
  }
  for (const std::shared_ptr<Job>& job : jobs) job->WatchTurn();
}

void Scheduler::Abandon(Job& job) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(workers_, &job, [](const auto& worker) { return worker->job.get(); });
  Worker& worker = **found;
  worker.abandoned = true;
  worker.thread.detach();
  if (!worker.relieved) ++vacancies_;
  job.phase_ = Job::Phase::kReady;
  ready_.emplace(clock_.Now(), std::move(worker.job));
  workers_.erase(found);
  FillPlaces();
  CoverNextTurn();
  changed_.NotifyAll();
}

}  // namespace tactus
