// Threads, locks and clocks, as libstdc++ asks the system for them. The linker's --wrap sends each call of X
// in our own code to __wrap_X, so the code under test is the code that ships.
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <ctime>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tests/chaos/machine/kernel.h"

#define WRAPS(symbol) asm("__wrap_" symbol)
#define IS_REAL(symbol) asm("__real_" symbol)
#define FUTEX_PARAMETERS "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"

namespace tactus::chaos {
namespace {

// A process's calendar is its steady clock, from this day in 2026.
constexpr Duration kCalendarStart = 1'767'225'600s;

int lock_waiters = 0;
// One for each static variable that is being initialised, which no other thread may start on meanwhile.
int initialisers = 0;
std::optional<NoPreemption> initialising;

// The true time at which each timerfd expires. Their descriptors count from one that no real file has, so
// closing them does nothing.
constexpr int kFirstTimer = 1 << 30;
std::deque<Duration> timers;

// The true time at which this process's steady clock has reached `moment`, and a timer has noticed.
Duration TrueTimeOf(Duration moment) {
  const Process& process = ThisProcess();
  const Duration left = std::clamp<Duration>(moment - process.ClockAt(Now()), 0s, 1h);
  return Now() + left * 1'000'000 / (1'000'000 + process.clock_ppm) + Between(1us, 60us);
}

}  // namespace

int RealTryLock(pthread_mutex_t* mutex) asm("pthread_mutex_trylock");
int RealUnlock(pthread_mutex_t* mutex) IS_REAL("pthread_mutex_unlock");
int RealGuardAcquire(int64_t* guard) IS_REAL("__cxa_guard_acquire");
void RealGuardRelease(int64_t* guard) IS_REAL("__cxa_guard_release");

int Lock(pthread_mutex_t* mutex) WRAPS("pthread_mutex_lock");
int Lock(pthread_mutex_t* mutex) {
  MaybeYield();
  while (RealTryLock(mutex) != 0) {
    ++lock_waiters;
    WaitOn(mutex);
    --lock_waiters;
  }
  return 0;
}

int Unlock(pthread_mutex_t* mutex) WRAPS("pthread_mutex_unlock");
int Unlock(pthread_mutex_t* mutex) {
  if (lock_waiters > 0) WakeAll(mutex);
  return RealUnlock(mutex);
}

int WaitUntil(void* condition, pthread_mutex_t* mutex, const timespec* end) WRAPS("pthread_cond_timedwait");
int WaitUntil(void* condition, pthread_mutex_t* mutex, const timespec* end) {
  const Duration moment = end->tv_sec * 1s + end->tv_nsec * 1ns;
  if (moment > kCalendarStart / 2)
    Fail("a wait goes by the wall clock, and would last longer if that were set back");
  Unlock(mutex);
  const bool woken = WaitOn(condition, TrueTimeOf(moment));
  Lock(mutex);
  return woken ? 0 : ETIMEDOUT;
}

int WaitForSignal(void* condition, pthread_mutex_t* mutex) WRAPS("pthread_cond_wait");
int WaitForSignal(void* condition, pthread_mutex_t* mutex) {
  Unlock(mutex);
  WaitOn(condition);
  return Lock(mutex);
}

int Signal(void* condition) WRAPS("pthread_cond_signal");
int Signal(void* condition) {
  WakeOne(condition);
  return 0;
}

int Broadcast(void* condition) WRAPS("pthread_cond_broadcast");
int Broadcast(void* condition) {
  WakeAll(condition);
  return 0;
}

void Wait(void* condition, std::unique_lock<std::mutex>& lock)
    WRAPS("_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE");
void Wait(void* condition, std::unique_lock<std::mutex>& lock) {
  WaitForSignal(condition, lock.mutex()->native_handle());
}

void NotifyOne(void* condition) WRAPS("_ZNSt18condition_variable10notify_oneEv");
void NotifyOne(void* condition) { WakeOne(condition); }

void NotifyAll(void* condition) WRAPS("_ZNSt18condition_variable10notify_allEv");
void NotifyAll(void* condition) { WakeAll(condition); }

// These three are behind std::future.
using Seconds = std::chrono::seconds;

bool AwaitSteadily(void*, const unsigned* word, unsigned seen, bool timed, Seconds end, Duration and_more)
    WRAPS("_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steady" FUTEX_PARAMETERS);
bool AwaitSteadily(void*, const unsigned* word, unsigned seen, bool timed, Seconds end, Duration and_more) {
  return *word != seen || WaitOn(word, timed ? TrueTimeOf(end + and_more) : kForever);
}

bool AwaitChange(void*, const unsigned* word, unsigned seen, bool timed, Seconds end, Duration and_more)
    WRAPS("_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_until" FUTEX_PARAMETERS);
bool AwaitChange(void*, const unsigned* word, unsigned seen, bool timed, Seconds end, Duration and_more) {
  return AwaitSteadily(nullptr, word, seen, timed, end, and_more - kCalendarStart);
}

void TellOfChange(unsigned* word) WRAPS("_ZNSt28__atomic_futex_unsigned_base19_M_futex_notify_allEPj");
void TellOfChange(unsigned* word) { WakeAll(word); }

// As the private std::thread::_State.
struct ThreadBody {
  virtual ~ThreadBody() = default;
  virtual void Run() = 0;
};

// A std::thread holds only its id.
void StartThread(ThreadId* thread, std::unique_ptr<ThreadBody> state, void (*)())
    WRAPS("_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE");
void StartThread(ThreadId* thread, std::unique_ptr<ThreadBody> state, void (*)()) {
  *thread = Spawn(ThisProcess(), [body = std::shared_ptr(std::move(state))] { body->Run(); });
}

void JoinThread(ThreadId* thread) WRAPS("_ZNSt6thread4joinEv");
void JoinThread(ThreadId* thread) { Join(std::exchange(*thread, 0)); }

void DetachThread(ThreadId* thread) WRAPS("_ZNSt6thread6detachEv");
void DetachThread(ThreadId* thread) { *thread = 0; }

// A Throttle would hold up the one real thread.
int CreateTimer() WRAPS("timer_create");
int CreateTimer() { return -1; }

// These three are behind Alarm.
int CreateTimerFile() WRAPS("timerfd_create");
int CreateTimerFile() {
  timers.push_back(kForever);
  return kFirstTimer + static_cast<int>(timers.size()) - 1;
}

int SetTimerFile(int timer, int, const itimerspec* setting) WRAPS("timerfd_settime");
int SetTimerFile(int timer, int, const itimerspec* setting) {
  const Duration delay = setting->it_value.tv_sec * 1s + setting->it_value.tv_nsec * 1ns;
  Duration& expiry = timers[timer - kFirstTimer];
  const Duration before = expiry;
  expiry = delay == 0s ? kForever : TrueTimeOf(ThisProcess().ClockAt(Now()) + delay);
  if (expiry < before) WakeAll(&expiry);
  return 0;
}

ssize_t RealRead(int file, void* out, size_t size) IS_REAL("read");
ssize_t ReadFile(int file, void* out, size_t size) WRAPS("read");
ssize_t ReadFile(int file, void* out, size_t size) {
  if (file < kFirstTimer) return RealRead(file, out, size);
  Duration& expiry = timers[file - kFirstTimer];
  while (Now() < expiry) WaitOn(&expiry, expiry);
  expiry = kForever;
  *static_cast<uint64_t*>(out) = 1;
  return sizeof(uint64_t);
}

int GuardAcquire(int64_t* guard) WRAPS("__cxa_guard_acquire");
int GuardAcquire(int64_t* guard) {
  const int first = RealGuardAcquire(guard);
  if (first != 0 && initialisers++ == 0) initialising.emplace();
  return first;
}

void GuardRelease(int64_t* guard) WRAPS("__cxa_guard_release");
void GuardRelease(int64_t* guard) {
  if (--initialisers == 0) initialising.reset();
  RealGuardRelease(guard);
}

// It takes the C library's place for the shared libraries too, so Abseil's time is simulated.
int ReadClock(clockid_t clock, timespec* out) asm("clock_gettime");
int ReadClock(clockid_t clock, timespec* out) {
  if (!KernelIsRunning()) return static_cast<int>(syscall(SYS_clock_gettime, clock, out));
  const Duration time = ThisProcess().ClockAt(Now()) +
                        (clock == CLOCK_REALTIME ? kCalendarStart + ThisProcess().calendar_shift : 0s);
  *out = {time / 1s, (time % 1s).count()};
  return 0;
}

}  // namespace tactus::chaos
