// Runs threaded code in one real thread, on simulated time. Each of its threads is a fiber, and the dice
// choose which runs next, so a seed repeats a run exactly. interpose.cc sends the standard library's calls
// here.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "tests/chaos/machine/dice.h"

namespace tactus::chaos {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

inline constexpr Duration kForever = Duration::max();

// Threads that share a clock and a fate.
struct Process {
  // What its own clock shows at a true time.
  Duration ClockAt(Duration time) const { return clock_offset + time + time * clock_ppm / 1'000'000; }

  std::string name;
  int64_t clock_ppm = 0;
  Duration clock_offset{};
  // How far its wall clock has been set forwards.
  Duration calendar_shift{};
  // The next step of a world in it lasts until then.
  Duration step_hangs_until{};
  // None of its threads runs before then.
  Duration frozen_until{};
  bool killed = false;
  int threads = 0;
};

// What can happen to a thread that takes a lock.
struct Preemption {
  int64_t yield_one_in = 0;
  // Of those yields, these last up to `longest_pause`.
  int64_t pause_one_in = 0;
  Duration longest_pause{};
};

// Returns when `main` does. Call it once in a real process.
void RunKernel(std::function<void()> main);
bool KernelIsRunning();
// Gives each thread a value of its own in a thread_local pointer, which they would otherwise share. It starts
// as null. There is room for one such pointer.
void KeepPerThread(void** pointer);
void SetPreemption(const Preemption& preemption);

// True time, from 0.
Duration Now();
Process& ThisProcess();
// Its clock is off by up to `most_ppm` either way. It is never freed.
Process& NewProcess(std::string name, int64_t most_ppm = 0);
// Its threads stop where they are, and what they own is never freed. Not for the caller's own.
void Kill(Process& process);

using ThreadId = uint64_t;
ThreadId Spawn(Process& process, std::function<void()> body);
void Join(ThreadId thread);

// False if the true time `deadline` came before a wake-up on that address.
bool WaitOn(const void* address, Duration deadline = kForever);
void WakeAll(const void* address);
void WakeOne(const void* address);
inline void Sleep(Duration time) { WaitOn(nullptr, Now() + time); }

// Uses up time, while no other thread runs.
void Work(Duration time);
// A place where another thread can get a turn, unless a NoPreemption is in scope.
void MaybeYield();
struct NoPreemption {
  NoPreemption();
  ~NoPreemption();
};

// Ends the run as failed.
[[noreturn]] void Fail(std::string_view cause);
// Polls, and fails if it takes longer than `patience`.
void Await(std::string_view what, Duration patience, absl::FunctionRef<bool()> holds);

// Prints a line, if lines are wanted. It has no effect on the run.
void Trace(std::string_view line);
void SetTracing(bool on);
// Of which thread ran when. Two runs that differ at all are most unlikely to share one.
uint64_t ScheduleDigest();

}  // namespace tactus::chaos
