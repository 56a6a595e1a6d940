#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "sim/ecs/access.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/storage/table.h"
#include "sim/ecs/system_spec.h"

namespace tactus {
namespace internal {

// The rights of a shared system that no component names among its Readers or Writers.
struct AnySharedSystem {
  static constexpr SystemSpec Spec() { return SystemSpec("Any"); }
};

}  // namespace internal

// Names a chunk, and what some of its components held: see WorldReader::VersionOf.
struct ChunkVersion {
  // Small numbers that find the chunk among those of its world.
  uint32_t table = 0;
  uint32_t index = 0;
  uint32_t size = 0;
  // 0 if the chunk is still open to writes.
  uint64_t stamp = 0;

  // If so, it has the same entities with the same values as when `earlier` was taken, through rewinds too.
  bool SameAs(const ChunkVersion& earlier) const {
    return stamp != 0 && stamp == earlier.stamp && size == earlier.size && table == earlier.table &&
           index == earlier.index;
  }
};

// Entities with the same components, as one array for each, from EachWholeChunk. Any thread may read it,
// until the next structural change. Where chunks begin and end is not part of the state, so no result may
// depend on it.
class EntityChunk {
 public:
  uint32_t size() const { return size_; }
  std::span<const Entity> entities() const { return {table_->Entities(index_), size_}; }

  // These three see disabled components too.
  template <class T>
  bool Has() const {
    internal::CheckRead<internal::AnySharedSystem, T>();
    return ColumnOf<T>() != 0;
  }
  // The first of size() values, or null if the entities lack T.
  template <class T>
  const T* Find() const {
    internal::CheckRead<internal::AnySharedSystem, T>();
    return Values<T>();
  }
  // Empty if the entities lack T.
  template <class T>
  std::span<const T> Read() const {
    return {Find<T>(), Has<T>() ? size_ : 0};
  }

  // By run-time type, for a module that works on components which a game gives it.
  bool Has(const RecordType& type) const { return table_->ColumnOf(type.index) != 0; }
  // One entity's struct, or null if it is disabled. The entities must have the component.
  const std::byte* FindEnabled(const RecordType& type, uint32_t row) const {
    const uint32_t column = table_->ColumnOf(type.index);
    if (type.options.enableable && table_->ColumnData(index_, column + 1)[row] == std::byte{0})
      return nullptr;
    return table_->ColumnData(index_, column) + size_t{row} * type.byte_size;
  }

 private:
  template <class Who>
  friend class WorldReader;
  template <class Who>
  friend class WorldEditor;

  EntityChunk(internal::Table& table, uint32_t index, uint32_t size)
      : table_(&table), index_(index), size_(size) {}

  template <class T>
  uint32_t ColumnOf() const {
    static_assert(internal::kOptions<T>.side != Side::kClientOnly,
                  "client-only components are not in chunks: use Each");
    return table_->ColumnOf(internal::TypeIndex<T>());
  }
  template <class T>
  T* Values() const {
    internal::CheckNotBuffer<T>();
    static_assert(!std::is_empty_v<T>, "a tag has no data: use Has");
    const uint32_t column = ColumnOf<T>();
    return column == 0 ? nullptr : reinterpret_cast<T*>(table_->ColumnData(index_, column));
  }

  internal::Table* table_;
  uint32_t index_;
  uint32_t size_;
};

}  // namespace tactus
