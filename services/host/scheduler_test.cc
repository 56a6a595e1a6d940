#include "services/host/scheduler.h"

#include <atomic>
#include <functional>
#include <latch>
#include <utility>

#include "gtest/gtest.h"

namespace tactus {
namespace {

using std::chrono::hours;
using std::chrono::microseconds;

struct FunctionJob final : Job {
  explicit FunctionJob(std::function<Instant()> given) : turn(std::move(given)) {}
  Instant TakeTurn() override { return turn(); }

  std::function<Instant()> turn;
};

// A wake-up that is lost shows as a test that never ends.
TEST(SchedulerTest, EveryThreadTakesATurnThatIsDueWhileAnotherIsFarOff) {
  constexpr int kThreads = 4;
  const SteadyClock clock;
  std::atomic<int> far_turns = 0;
  Scheduler scheduler(clock, kThreads);
  scheduler.Wake(*std::make_shared<FunctionJob>([&] { return ++far_turns, kNever; }), clock.Now() + hours(1));
  for (int round = 0; round < 100; ++round) {
    // Each turn lasts until all have begun.
    const auto together = std::make_shared<std::latch>(kThreads + 1);
    for (int i = 0; i < kThreads; ++i) {
      const auto job =
          std::make_shared<FunctionJob>([together] { return together->arrive_and_wait(), kNever; });
      scheduler.Wake(*job, clock.Now() + microseconds((round >> i) % 3 * 200));
    }
    together->arrive_and_wait();
  }
  EXPECT_EQ(far_turns, 0);
}

TEST(SchedulerTest, AJobKeepsItsPaceWhileAnotherHoldsAThread) {
  const SteadyClock clock;
  std::latch released(1);
  int turns = 0;
  Scheduler scheduler(clock, 2);
  scheduler.Wake(*std::make_shared<FunctionJob>([&] {
    if (++turns < 50) return clock.Now() + microseconds(100);
    return released.count_down(), kNever;
  }));
  scheduler.Wake(*std::make_shared<FunctionJob>([&] { return released.wait(), kNever; }));
  released.wait();
  EXPECT_EQ(turns, 50);
}

TEST(SchedulerTest, SparesStandInForThreadsWhoseTurnsAreLong) {
  const SteadyClock clock;
  Scheduler scheduler(clock, 1, {.long_turn = microseconds(200)});
  for (int round = 0; round < 20; ++round) {
    const auto together = std::make_shared<std::latch>(5 + 1);
    for (int i = 0; i < 5; ++i) scheduler.Post([together] { together->arrive_and_wait(); });
    together->arrive_and_wait();
  }
  std::atomic<int> turns = 0;
  std::latch done(1);
  scheduler.Repeat(microseconds(10), [&] { ++turns == 50 ? done.count_down() : void(); });
  done.wait();
  scheduler.Stop();
  EXPECT_GE(turns, 50);
}

TEST(SchedulerTest, ASpareStandsInForATurnThatComesBeforeTheOneThatWasExpected) {
  const SteadyClock clock;
  Scheduler scheduler(clock, 1, {.long_turn = microseconds(200)});
  scheduler.Wake(*MakeJob([] { return kNever; }), clock.Now() + hours(1));
  for (int round = 0; round < 20; ++round) {
    const auto together = std::make_shared<std::latch>(2 + 1);
    // By then the pool sleeps, and so does its overseer.
    const Instant due = clock.Now() + microseconds(1000);
    for (int i = 0; i < 2; ++i)
      scheduler.Wake(*MakeJob([together] { return together->arrive_and_wait(), kNever; }), due);
    together->arrive_and_wait();
  }
}

}  // namespace
}  // namespace tactus
