#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// What all the entities of a table share. It also places the table in iteration order, which so
// depends on names alone: never on history, addresses or the order of registration.
struct ArchetypeKey {
  Domain domain = Domain::kGame;
  EntityProtoId prototype;
  // In order of name.
  std::vector<const RecordType*> components;

  void Insert(const RecordType& type);

  friend bool operator==(const ArchetypeKey&, const ArchetypeKey&) = default;
  friend bool operator<(const ArchetypeKey& a, const ArchetypeKey& b);
};

struct Column {
  // Null for the entities, and for an enableable component's flags.
  const RecordType* type;
  uint32_t row_bytes;
  // From the start of a slab of one chunk.
  uint32_t offset;
};

// The immutable layout of a table's chunks. Column 0 holds the entities. An enableable component's
// column is followed by one of flags, a byte each. A buffer's column holds BufferHandles.
class Archetype {
 public:
  static constexpr uint32_t kEntityColumn = 0;
  static constexpr size_t kColumnAlignment = 64;

  Archetype(ArchetypeKey key, uint32_t chunk_shift);

  const ArchetypeKey& key() const { return key_; }
  std::span<const Column> columns() const { return columns_; }
  size_t chunk_bytes() const { return chunk_bytes_; }
  // A chunk has 2^chunk_shift rows.
  uint32_t chunk_shift() const { return chunk_shift_; }
  std::span<const uint32_t> buffer_columns() const { return buffer_columns_; }
  std::span<const uint32_t> deadline_columns() const { return deadline_columns_; }
  std::span<const uint32_t> flag_columns() const { return flag_columns_; }

  // The column of the component with this RecordType::index, or 0 if there is none.
  uint32_t ColumnOf(uint32_t type_index) const {
    return type_index < column_of_.size() ? column_of_[type_index] : 0;
  }
  std::span<const uint16_t> columns_by_type() const { return column_of_; }

 private:
  uint32_t AddColumn(const RecordType* type, size_t row_bytes);

  ArchetypeKey key_;
  uint32_t chunk_shift_;
  size_t chunk_bytes_ = 0;
  std::vector<Column> columns_;
  std::vector<uint16_t> column_of_;
  std::vector<uint32_t> buffer_columns_;
  std::vector<uint32_t> deadline_columns_;
  std::vector<uint32_t> flag_columns_;
};

}  // namespace tactus::internal
