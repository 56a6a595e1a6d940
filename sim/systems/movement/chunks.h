// Chunks as units of parallel work. A query marks every column that it could write, whereas a pass over
// these marks only what it did change, so rollback and replication skip entities at rest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sim/base/executor.h"
#include "sim/ecs/components.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/storage/storage.h"

namespace tactus::internal {

struct ChunkRef {
  Table* table;
  uint32_t index;
  uint32_t size;

  // Null if the entities lack T.
  template <class T>
  const T* Read() const {
    return Write<T>();
  }
  // Whoever changes a value must also Touch. Threads may do both at once in different chunks.
  template <class T>
  T* Write() const {
    const uint32_t column = table->ColumnOf(TypeIndex<T>());
    return column == 0 ? nullptr : reinterpret_cast<T*>(table->ColumnData(index, column));
  }
  template <class T>
  void Touch(WriteMark mark) const {
    table->Touch(index, table->ColumnOf(TypeIndex<T>()), mark);
  }
};

template <class T>
bool TableHas(const Table& table) {
  return table.ColumnOf(TypeIndex<T>()) != 0;
}

// Calls fn(table) for those with entities that move, in the order of a query.
template <class Fn>
void ForEachMovingTable(const Storage& storage, Fn fn) {
  for (Table* table : storage.tables(Domain::kGame)) {
    if (table->visible_size() != 0 && TableHas<Velocity>(*table) && TableHas<Position>(*table) &&
        !TableHas<Paused>(*table))
      fn(*table);
  }
}

template <class Fn>
void ForEachChunk(Table& table, Fn fn) {
  table.ForEachChunk(table.visible_size(),
                     [&](uint32_t index, uint32_t size) { fn(ChunkRef{&table, index, size}); });
}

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

// The same for fn(item), over a vector of chunks.
template <class Items, class Fn>
void SplitItems(Executor* executor, Items& items, size_t work, Fn fn) {
  SplitWork(executor, items.size(), work, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) fn(items[i]);
  });
}

}  // namespace tactus::internal
