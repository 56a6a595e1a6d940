#include "services/threads/thread_pool_executor.h"

#include <atomic>
#include <barrier>
#include <cstdlib>
#include <new>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {
std::atomic<size_t> allocations = 0;
}  // namespace

// Weak, so that a sanitizer's own allocator can take their place.
[[gnu::weak]] void* operator new(size_t bytes) {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

namespace tactus {
namespace {

using ::testing::Each;

// Long enough for a waiting thread to stop spinning.
void OutlastTheSpin() { std::this_thread::sleep_for(SpinCondition::kSpinTime * 10); }

// How many times each task of one job ran. The counts are plain, so that TSan checks the ordering too.
std::vector<int> CountRuns(Executor& executor, size_t count) {
  std::vector<int> runs(count);
  executor.Run(count, [&](size_t index) { ++runs[index]; });
  return runs;
}

TEST(ThreadPoolExecutor, RunsEveryTaskOnceForAnyCountAndConcurrency) {
  for (const size_t concurrency : {1, 2, 3, 8}) {
    ThreadPoolExecutor pool(concurrency);
    EXPECT_EQ(pool.concurrency(), concurrency);
    for (size_t job = 0; job < 3000; ++job) ASSERT_THAT(CountRuns(pool, job % 67), Each(1));
  }
}

TEST(ThreadPoolExecutor, WakesSleepingThreadsAndUsesTheCallersToo) {
  ThreadPoolExecutor pool(4);
  std::barrier all_at_once(4);
  for (int job = 0; job < 10; ++job) {
    OutlastTheSpin();
    std::vector<std::thread::id> threads(4);
    pool.Run(4, [&](size_t index) {
      threads[index] = std::this_thread::get_id();
      all_at_once.arrive_and_wait();
    });
    EXPECT_THAT(threads, testing::Contains(std::this_thread::get_id()).Times(1));
  }
}

TEST(ThreadPoolExecutor, WaitsForASlowTaskOnAnotherThread) {
  ThreadPoolExecutor pool(2);
  std::barrier both_started(2);
  const std::thread::id caller = std::this_thread::get_id();
  bool finished = false;
  pool.Run(2, [&](size_t) {
    both_started.arrive_and_wait();
    if (std::this_thread::get_id() == caller) return;
    OutlastTheSpin();
    finished = true;
  });
  EXPECT_TRUE(finished);
}

TEST(ThreadPoolExecutor, LetsATaskRunAJobOfItsOwn) {
  ThreadPoolExecutor pool(3);
  std::vector<std::vector<int>> runs(10);
  pool.Run(runs.size(), [&](size_t index) { runs[index] = CountRuns(pool, 5); });
  EXPECT_THAT(runs, Each(std::vector<int>(5, 1)));
}

TEST(ThreadPoolExecutor, CanBeSharedBetweenThreads) {
  ThreadPoolExecutor pool(3);
  const auto run_jobs = [&] {
    for (int job = 0; job < 2000; ++job) ASSERT_THAT(CountRuns(pool, 16), Each(1));
  };
  std::thread other(run_jobs);
  run_jobs();
  other.join();
}

TEST(ThreadPoolExecutor, AllocatesNothingWhileItRuns) {
  ThreadPoolExecutor pool(3);
  std::atomic<size_t> sum = 0;
  const size_t before = allocations;
  for (int job = 0; job < 1000; ++job) {
    if (job % 250 == 0) OutlastTheSpin();
    pool.Run(10, [&](size_t index) { sum += index; });
  }
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(sum, 45'000u);
}

}  // namespace
}  // namespace tactus
