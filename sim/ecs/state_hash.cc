#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "sim/base/hasher.h"
#include "sim/ecs/schema/earlier_layout.h"
#include "sim/ecs/world_state.h"

namespace tactus {
namespace {

using internal::BufferHandle;
using internal::IdPool;
using internal::Storage;
using internal::Table;

// Gathers lanes into batches, since XXH3 is fast only on long inputs.
class LaneHasher {
 public:
  explicit LaneHasher(uint32_t rules_version) : rules_version_(rules_version) {}

  void Add(uint64_t word) { *Reserve(1) = static_cast<Lane>(word); }

  // An entity lies in memory as its one lane.
  void AddEntities(std::span<const Entity> entities) {
    Flush();
    hasher_.AddBytes({reinterpret_cast<const char*>(entities.data()), entities.size_bytes()});
  }

  void AddSignature(const RecordType& type) {
    const internal::EarlierLayout* layout = internal::LayoutUnder(type, rules_version_);
    Add(layout == nullptr ? type.signature : layout->signature);
  }

  void AddRecords(const RecordType& type, const std::byte* records, size_t count) {
    if (type.lane_count == 0) return;
    const internal::EarlierLayout* layout = internal::LayoutUnder(type, rules_version_);
    if (layout != nullptr || type.lane_count > kBatchLanes) return AddOneByOne(type, layout, records, count);
    const size_t most = kBatchLanes / type.lane_count;
    for (size_t done = 0; done < count; done += most) {
      const size_t part = std::min(most, count - done);
      type.pack(records + done * type.byte_size, part, Reserve(part * type.lane_count));
    }
  }

  uint64_t Finish() {
    Flush();
    return hasher_.Finish();
  }

 private:
  static constexpr size_t kBatchLanes = 2048;

  // For records that no batch can hold, or of which only the lanes of an earlier layout count.
  void AddOneByOne(const RecordType& type, const internal::EarlierLayout* layout, const std::byte* records,
                   size_t count) {
    Flush();
    std::vector<Lane> lanes(type.lane_count);
    for (size_t i = 0; i < count; ++i) {
      type.pack(records + i * type.byte_size, 1, lanes.data());
      if (layout == nullptr) {
        hasher_.AddWords(lanes);
      } else {
        for (const uint32_t lane : layout->lanes) *Reserve(1) = lanes[lane];
      }
    }
  }

  Lane* Reserve(size_t count) {
    if (used_ + count > kBatchLanes) Flush();
    return batch_.data() + std::exchange(used_, used_ + count);
  }
  void Flush() {
    hasher_.AddWords(std::span(batch_).first(used_));
    used_ = 0;
  }

  const uint32_t rules_version_;
  Hasher hasher_;
  std::array<Lane, kBatchLanes> batch_;
  size_t used_ = 0;
};

void HashFreeList(const IdPool& ids, LaneHasher& hasher) {
  hasher.Add(ids.slots().size());
  for (uint32_t slot = ids.first_free(); slot != 0; slot = ids.slots()[slot].row) {
    hasher.Add(uint64_t{ids.slots()[slot].generation} << 32 | slot);
  }
  hasher.Add(0);
}

void HashComponent(const Storage& storage, const Table& table, const RecordType& type, LaneHasher& hasher) {
  const uint32_t column = table.ColumnOf(type.index);
  hasher.AddSignature(type);
  if (type.is_buffer()) {
    for (uint32_t row = 0; row < table.size(); ++row) {
      const auto& handle = *reinterpret_cast<const BufferHandle*>(table.Cell(row, column));
      hasher.Add(handle.size);
      hasher.AddRecords(type, storage.buffers().Read(handle), handle.size);
    }
  } else {
    table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
      hasher.AddRecords(type, table.ColumnData(chunk, column), rows);
    });
  }
  // Only the disabled rows, so that making a component enableable changes no hash.
  for (uint32_t row = 0; type.options.enableable && row < table.size(); ++row) {
    if (!table.Enabled(row, column)) hasher.Add(row);
  }
}

void HashTable(const Storage& storage, const Table& table, LaneHasher& hasher) {
  const internal::ArchetypeKey& key = table.archetype().key();
  hasher.Add(table.size());
  hasher.Add(key.prototype.hash());
  hasher.Add(key.components.size());
  table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
    hasher.AddEntities({table.Entities(chunk), rows});
  });
  for (const RecordType* type : key.components) HashComponent(storage, table, *type, hasher);
}

}  // namespace

uint64_t WorldState::Hash() const {
  LaneHasher hasher(data_.rules_version);
  hasher.Add(static_cast<uint64_t>(data_.tick));
  for (const uint64_t word : data_.random.state()) hasher.Add(word);
  for (const Domain domain : kDomains) {
    HashFreeList(data_.storage.ids(domain), hasher);
    for (const Table* table : data_.storage.tables(domain)) {
      if (table->size() > 0) HashTable(data_.storage, *table, hasher);
    }
    hasher.Add(0);
  }
  if (const std::optional<uint64_t> modules = data_.modules.Hash(content())) hasher.Add(*modules);
  return hasher.Finish();
}

}  // namespace tactus
