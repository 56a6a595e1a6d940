#include "sim/netplay/diagnosis/state_dump.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/table_view.h"

namespace tactus {
namespace {

using internal::BufferHandle;
using internal::IdPool;
using internal::Table;
using internal::TableView;

// Writes the layout of dump_layout.h over a vector's old lanes.
class DumpWriter {
 public:
  DumpWriter(const Game& game, TableView view, std::vector<Lane>& lanes)
      : game_(game), view_(view), lanes_(lanes) {}

  size_t size() const { return size_; }

  void Add(uint64_t word) { *Reserve(1) = static_cast<Lane>(word); }

  void AddDomain(Domain domain) {
    const IdPool& ids = view_.ids(domain);
    Add(ids.slots().size());
    const size_t free_count = AddCounter();
    for (uint32_t slot = ids.first_free(); slot != 0; slot = ids.slots()[slot].row) {
      Add(Entity(domain, slot, ids.slots()[slot].generation).id());
      ++lanes_[free_count];
    }
    const size_t table_count = AddCounter();
    for (const Table* table : view_.tables(domain)) {
      if (table->size() == 0) continue;
      AddTable(*table);
      ++lanes_[table_count];
    }
  }

 private:
  void AddTable(const Table& table) {
    const internal::ArchetypeKey& key = table.archetype().key();
    Add(key.prototype.hash());
    Add(table.size());
    table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
      std::memcpy(Reserve(rows), table.Entities(chunk), rows * sizeof(Entity));
    });
    Add(key.components.size());
    for (const RecordType* type : key.components) AddColumn(table, *type);
  }

  void AddColumn(const Table& table, const RecordType& type) {
    const uint32_t column = table.ColumnOf(type.index);
    Add(NameHash(game_.NameOf(type)));
    Add(type.signature);
    Add(type.lane_count);
    Add(type.is_buffer() ? 1 : 0);
    if (type.is_buffer()) {
      const size_t row_ends = size_;
      Reserve(table.size());
      Lane items = 0;
      for (uint32_t row = 0; row < table.size(); ++row) {
        const auto& handle = *reinterpret_cast<const BufferHandle*>(table.Cell(row, column));
        lanes_[row_ends + row] = items += handle.size;
        AddRecords(type, view_.Items(handle), handle.size);
      }
    } else {
      table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
        AddRecords(type, table.ColumnData(chunk, column), rows);
      });
    }
    const size_t disabled_count = AddCounter();
    for (uint32_t row = 0; type.options.enableable && row < table.size(); ++row) {
      if (table.Enabled(row, column)) continue;
      Add(row);
      ++lanes_[disabled_count];
    }
  }

  void AddRecords(const RecordType& type, const std::byte* records, size_t count) {
    if (type.lane_count > 0) type.pack(records, count, Reserve(count * type.lane_count));
  }

  // Returns the place of a new 0.
  size_t AddCounter() {
    Add(0);
    return size_ - 1;
  }

  Lane* Reserve(size_t count) {
    if (size_ + count > lanes_.size()) [[unlikely]]
      lanes_.resize(size_ + count + size_ / 8);
    return lanes_.data() + std::exchange(size_, size_ + count);
  }

  const Game& game_;
  const TableView view_;
  std::vector<Lane>& lanes_;
  size_t size_ = 0;
};

}  // namespace

void StateDump::Capture(const WorldState& state) {
  const TableView view(state);
  DumpWriter out(state.content().game(), view, lanes_);
  out.Add(static_cast<uint64_t>(state.tick()));
  for (const uint64_t word : view.random().state()) out.Add(word);
  out.Add(view.HashModules().value_or(0));
  for (size_t i = 0; i < kDomainCount; ++i) out.AddDomain(static_cast<Domain>(i));
  size_ = out.size();
  frame_ = state.frame();
}

uint64_t StateDump::Fingerprint() const {
  Hasher hasher;
  hasher.AddWords(lanes());
  return hasher.Finish();
}

}  // namespace tactus
