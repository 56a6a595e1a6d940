#include "sim/ecs/storage/archetype.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/ecs/storage/buffer_heap.h"

namespace tactus::internal {

void ArchetypeKey::Insert(const RecordType& type) {
  const auto at = std::ranges::lower_bound(components, &type, NameIsLess);
  if (at == components.end() || *at != &type) components.insert(at, &type);
}

bool operator<(const ArchetypeKey& a, const ArchetypeKey& b) {
  if (a.domain != b.domain || a.prototype != b.prototype) {
    return std::tie(a.domain, a.prototype) < std::tie(b.domain, b.prototype);
  }
  return std::ranges::lexicographical_compare(a.components, b.components, NameIsLess);
}

Archetype::Archetype(ArchetypeKey key, uint32_t chunk_shift)
    : key_(std::move(key)), chunk_shift_(chunk_shift) {
  AddColumn(nullptr, sizeof(Entity));
  for (const RecordType* type : key_.components) {
    const uint32_t column = AddColumn(type, type->is_buffer() ? sizeof(BufferHandle) : type->byte_size);
    if (type->index >= column_of_.size()) column_of_.resize(type->index + 1);
    column_of_[type->index] = static_cast<uint16_t>(column);
    if (type->is_buffer()) buffer_columns_.push_back(column);
    if (type->has_deadlines) deadline_columns_.push_back(column);
    if (type->options.enableable) flag_columns_.push_back(AddColumn(nullptr, 1));
  }
}

uint32_t Archetype::AddColumn(const RecordType* type, size_t row_bytes) {
  // A tag has no bytes; offset 0 keeps a reference to one inside the chunk.
  columns_.push_back(
      {type, static_cast<uint32_t>(row_bytes), row_bytes == 0 ? 0 : static_cast<uint32_t>(chunk_bytes_)});
  chunk_bytes_ += ((row_bytes << chunk_shift_) + kColumnAlignment - 1) / kColumnAlignment * kColumnAlignment;
  return static_cast<uint32_t>(columns_.size() - 1);
}

}  // namespace tactus::internal
