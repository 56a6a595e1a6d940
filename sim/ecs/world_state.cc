#include "sim/ecs/world_state.h"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/earlier_layout.h"
#include "sim/ecs/world_core.h"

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

void internal::StateData::CopyFrom(const StateData& source) {
  if (this == &source) return;
  if (content != source.content) {
    // Its shortcuts are by index in the old content.
    const int64_t highest_tick = storage.mark().tick;
    storage = Storage(storage.chunk_shift());
    storage.ReachTick(highest_tick);
    content = source.content;
  }
  rules_version = source.rules_version;
  tick = source.tick;
  frame = source.frame;
  paused = source.paused;
  random = source.random;
  modules.CopyFrom(source.modules);
  storage.CopyFrom(source.storage);
  // A live state has one thread, and its stamp is not part of its value.
  if (source.live) const_cast<Storage&>(source.storage).RenewStamp();
}

size_t WorldState::entity_count() const {
  size_t count = 0;
  for (const Domain domain : kDomains) count += entity_count(domain);
  return count - entity_count(Domain::kHidden);
}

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

Entity WorldState::FindSeat(PlayerId player) const { return internal::FindSeat(data_.storage, player); }

EntityProtoId WorldState::PrototypeIdOf(Entity entity) const {
  const internal::Table* table = data_.storage.Locate(entity).table;
  return table == nullptr ? EntityProtoId() : table->archetype().key().prototype;
}

const EntityPrototype* WorldState::PrototypeOf(Entity entity) const {
  return content().Find(PrototypeIdOf(entity));
}

std::string_view WorldState::Name(Entity entity) const {
  const EntityPrototype* prototype = PrototypeOf(entity);
  if (prototype == nullptr) return "entity";
  return prototype->name.empty() ? prototype->id : prototype->name;
}

std::string WorldState::Describe(Entity entity) const {
  std::string text;
  AppendDescription(entity, text);
  return text;
}

void WorldState::AppendDescription(Entity entity, std::string& out) const {
  out.append(Name(entity)).append(" (");
  if (const EntityPrototype* prototype = PrototypeOf(entity)) out.append(prototype->id).append(", ");
  AppendText(out, entity.id());
  out.append(IsAlive(entity) ? ")" : ", gone)");
}

std::optional<RecordValue> WorldState::Read(Entity entity, const RecordType& type) const {
  const std::byte* cell = data_.storage.Find(entity, type);
  if (cell == nullptr) return std::nullopt;
  RecordValue value{.type = &type, .enabled = data_.storage.IsEnabled(entity, type)};
  data_.storage.ReadLanes(type, cell, value.lanes);
  return value;
}

std::vector<RecordValue> WorldState::ReadAll(Entity entity) const {
  std::vector<RecordValue> values;
  if (const internal::Table* table = data_.storage.Locate(entity).table) {
    for (const RecordType* type : table->archetype().key().components) values.push_back(*Read(entity, *type));
  }
  return values;
}

void WorldState::ForEachEntity(Domain domain, uint32_t first_slot, FunctionRef<bool(Entity)> visit) const {
  const std::span<const internal::Slot> slots = data_.storage.ids(domain).slots();
  for (uint32_t slot = first_slot; slot < slots.size(); ++slot) {
    if (slots[slot].occupied() && !visit(Entity(domain, slot, slots[slot].generation))) return;
  }
}

}  // namespace tactus
