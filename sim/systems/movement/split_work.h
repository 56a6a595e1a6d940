// Shares a pass over entities among threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sim/base/executor.h"

namespace tactus::internal {

// Calls fn(begin, end) on parts of [0, count), on the executor's threads if `work` (in entities) is worth it.
template <class Fn>
void SplitWork(Executor* executor, size_t count, size_t work, Fn fn) {
  constexpr size_t kEntitiesPerTask = 1024;
  constexpr size_t kTasksPerThread = 16;
  const size_t threads = executor == nullptr ? 1 : executor->concurrency();
  const size_t tasks = std::min({count, work / kEntitiesPerTask, threads * kTasksPerThread});
  if (threads <= 1 || tasks <= 1) return fn(size_t{0}, count);
  const auto boundary = [&](size_t task) { return static_cast<size_t>(uint64_t{count} * task / tasks); };
  executor->Run(tasks, [&](size_t task) { fn(boundary(task), boundary(task + 1)); });
}

// The same with fn(index) for each of [0, count).
template <class Fn>
void ParallelFor(Executor* executor, size_t count, size_t work, Fn fn) {
  SplitWork(executor, count, work, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) fn(static_cast<uint32_t>(index));
  });
}

}  // namespace tactus::internal
