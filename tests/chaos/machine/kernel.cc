#include "tests/chaos/machine/kernel.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

extern "C" {
// Null without AddressSanitizer.
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** bottom, size_t* size);
}

namespace tactus::chaos {
namespace {

constexpr size_t kStackBytes = size_t{1} << 20;
constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr Duration kLockTime = 500ns;
// More locks than this in a second can only be a thread that spins.
constexpr int64_t kMostLocksPerSecond = 500'000;

struct Context {
  ucontext_t registers{};
  const void* stack = nullptr;
  size_t stack_bytes = 0;
  // Its value of `per_thread`.
  void* own = nullptr;
};

struct Fiber {
  Duration due() const { return std::max(deadline, process->frozen_until); }

  ThreadId id = 0;
  Process* process = nullptr;
  const void* waits_on = nullptr;
  Duration deadline{};
  bool woken = false;
  bool finished = false;
  std::function<void()> body;
  std::unique_ptr<Context> context = std::make_unique<Context>();
};

struct Kernel {
  Duration now{};
  std::deque<Process> processes;
  // In order of id.
  std::vector<Fiber*> fibers;
  Fiber* running = nullptr;
  ThreadId last_id = 0;
  Context scheduler;
  std::vector<Fiber*> chosen;
  Preemption preemption;
  int64_t locks = 0;
  Duration locks_since{};
  uint64_t digest = 0;
};

Kernel* kernel = nullptr;
int preemption_bans = 0;
bool tracing = false;
void** per_thread = nullptr;

void AfterSwitch(void* fake_stack) {
  if (__sanitizer_finish_switch_fiber == nullptr) return;
  Context left;
  __sanitizer_finish_switch_fiber(fake_stack, &left.stack, &left.stack_bytes);
  if (kernel->scheduler.stack != nullptr) return;
  kernel->scheduler.stack = left.stack;
  kernel->scheduler.stack_bytes = left.stack_bytes;
}

void Switch(Context& from, Context& to) {
  if (per_thread != nullptr) from.own = std::exchange(*per_thread, to.own);
  void* fake_stack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
  swapcontext(&from.registers, &to.registers);
  AfterSwitch(fake_stack);
}

void FiberMain() {
  AfterSwitch(nullptr);
  Fiber& fiber = *kernel->running;
  std::exchange(fiber.body, nullptr)();
  fiber.finished = true;
  Switch(*fiber.context, kernel->scheduler);
}

void Retire(Fiber* fiber) {
  std::erase(kernel->fibers, fiber);
  --fiber->process->threads;
  WakeAll(fiber);
  delete fiber;
}

// One of the fibers that match, by the dice, or null.
template <class Matches>
Fiber* Choose(Matches matches) {
  std::vector<Fiber*>& chosen = kernel->chosen;
  chosen.clear();
  for (Fiber* fiber : kernel->fibers) {
    if (matches(*fiber)) chosen.push_back(fiber);
  }
  return chosen.empty() ? nullptr : chosen[Dice().Below(chosen.size())];
}

Fiber& NextFiber() {
  Duration earliest = kForever;
  for (const Fiber* fiber : kernel->fibers) earliest = std::min(earliest, fiber->due());
  if (earliest == kForever) Fail("every thread waits for another");
  kernel->now = std::max(kernel->now, earliest);
  return *Choose([](const Fiber& fiber) { return fiber.due() <= kernel->now; });
}

void Wake(Fiber& fiber) {
  fiber.waits_on = nullptr;
  fiber.deadline = kernel->now;
  fiber.woken = true;
}

void Print(std::string_view line) {
  absl::FPrintF(stderr, "%10.6f %-12s %s\n", std::chrono::duration<double>(Now()).count(),
                kernel->running == nullptr ? "" : ThisProcess().name, line);
}

}  // namespace

void RunKernel(std::function<void()> main) {
  kernel = new Kernel;
  const ThreadId first = Spawn(NewProcess("run"), std::move(main));
  while (!kernel->fibers.empty() && kernel->fibers.front()->id == first) {
    Fiber& fiber = NextFiber();
    kernel->digest = (kernel->digest ^ (fiber.id << 48) ^ kernel->now.count()) * 0x9E3779B97F4A7C15 + 1;
    kernel->running = &fiber;
    Switch(kernel->scheduler, *fiber.context);
    kernel->running = nullptr;
    if (fiber.finished) Retire(&fiber);
  }
}

bool KernelIsRunning() { return kernel != nullptr && kernel->running != nullptr; }
void KeepPerThread(void** pointer) { per_thread = pointer; }

void SetPreemption(const Preemption& preemption) { kernel->preemption = preemption; }
Duration Now() { return kernel->now; }
Process& ThisProcess() { return *kernel->running->process; }

Process& NewProcess(std::string name, int64_t most_ppm) {
  Process& process = kernel->processes.emplace_back(std::move(name));
  process.clock_ppm = Between(-most_ppm, most_ppm);
  process.clock_offset = Between(1s, 1000s);
  return process;
}

void Kill(Process& process) {
  process.killed = true;
  process.threads = 0;
  std::erase_if(kernel->fibers, [&](const Fiber* fiber) { return fiber->process == &process; });
}

ThreadId Spawn(Process& process, std::function<void()> body) {
  if (process.killed) return 0;
  // Stacks are never used twice, and are left for the end of the real process.
  auto* memory = static_cast<char*>(mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (memory == MAP_FAILED || mprotect(memory, kGuardBytes, PROT_NONE) != 0) Fail("too many threads");
  auto* fiber = new Fiber{.id = ++kernel->last_id, .process = &process, .body = std::move(body)};
  Context& context = *fiber->context;
  getcontext(&context.registers);
  context.stack = context.registers.uc_stack.ss_sp = memory + kGuardBytes;
  context.stack_bytes = context.registers.uc_stack.ss_size = kStackBytes;
  makecontext(&context.registers, FiberMain, 0);
  ++process.threads;
  kernel->fibers.push_back(fiber);
  return fiber->id;
}

void Join(ThreadId thread) {
  const auto found = std::ranges::find(kernel->fibers, thread, &Fiber::id);
  if (found != kernel->fibers.end()) WaitOn(*found);
}

bool WaitOn(const void* address, Duration deadline) {
  if (preemption_bans > 0) Fail("a thread waits where no other may run");
  Fiber& fiber = *kernel->running;
  fiber.waits_on = address;
  fiber.deadline = deadline;
  fiber.woken = false;
  Switch(*fiber.context, kernel->scheduler);
  fiber.waits_on = nullptr;
  return fiber.woken;
}

void WakeAll(const void* address) {
  for (Fiber* fiber : kernel->fibers) {
    if (fiber->waits_on == address) Wake(*fiber);
  }
}

void WakeOne(const void* address) {
  if (Fiber* fiber = Choose([&](const Fiber& each) { return each.waits_on == address; })) Wake(*fiber);
}

void Work(Duration time) { kernel->now += time; }

void MaybeYield() {
  if (!KernelIsRunning() || preemption_bans > 0) return;
  Work(kLockTime);
  if (++kernel->locks == kMostLocksPerSecond) {
    if (Now() - std::exchange(kernel->locks_since, Now()) < 1s) Fail("a thread spins");
    kernel->locks = 0;
  }
  const Preemption& odds = kernel->preemption;
  if (OneIn(odds.yield_one_in)) Sleep(OneIn(odds.pause_one_in) ? UpTo(odds.longest_pause) : 0s);
}

NoPreemption::NoPreemption() { ++preemption_bans; }
NoPreemption::~NoPreemption() { --preemption_bans; }

void Fail(std::string_view cause) {
  Print(absl::StrCat("FAILED: ", cause));
  _exit(1);
}

void Await(std::string_view what, Duration patience, absl::FunctionRef<bool()> holds) {
  const Duration start = Now();
  while (!holds()) {
    if (Now() - start > patience) Fail(absl::StrCat("waited ", patience / 1s, " s for ", what));
    Sleep(std::min<Duration>(5ms + (Now() - start) / 4, 250ms));
  }
}

void Trace(std::string_view line) {
  if (tracing) Print(line);
}

void SetTracing(bool on) { tracing = on; }
uint64_t ScheduleDigest() { return kernel->digest; }

}  // namespace tactus::chaos
