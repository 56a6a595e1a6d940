#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/world_state.h"

namespace tactus::internal {

// Reads a state as it is stored, table by table. It is for the layers that copy whole columns of types which
// they do not know: snapshots, dumps and images. It changes no value. It is one pointer: pass it by value.
class TableView {
 public:
  // Where a live entity is. `table` is null for any other.
  struct Row {
    const Table* table = nullptr;
    uint32_t row = 0;
  };

  explicit TableView(const WorldState& state) : data_(&state.data_) {}

  // Every Table::index is below it.
  size_t table_count() const { return storage().table_count(); }
  // Both in iteration order. Which empty tables there are depends on history.
  std::span<const Table* const> tables(Domain domain) const { return storage().tables(domain); }
  std::vector<const Table*> TablesWithRows(Domain domain) const {
    std::vector<const Table*> found(tables(domain).begin(), tables(domain).end());
    std::erase_if(found, [](const Table* table) { return table->size() == 0; });
    return found;
  }

  Row Locate(Entity entity) const {
    const auto [table, row] = storage().Locate(entity);
    return {table, row};
  }
  bool IsEnabled(Entity entity, const RecordType& type) const { return storage().IsEnabled(entity, type); }
  // The lanes of all the items of a buffer, which the entity must have.
  void ReadItems(Entity entity, const RecordType& type, std::vector<Lane>& lanes) const {
    storage().ReadLanes(type, storage().Find(entity, type), lanes);
  }
  // The structs that a cell of a buffer's column stands for.
  const std::byte* Items(const BufferHandle& cell) const { return storage().buffers().Read(cell); }

  // The rest of what WorldState::Hash covers.
  const IdPool& ids(Domain domain) const { return storage().ids(domain); }
  const Random& random() const { return data_->random; }
  std::optional<uint64_t> HashModules() const { return data_->modules.Hash(*data_->content); }

  // Call after noting any Table::LastWrite, so that later writes to a running world get newer stamps.
  void EndStampPeriod() const {
    if (data_->live) const_cast<Storage&>(storage()).RenewStamp();
  }

 private:
  const Storage& storage() const { return data_->storage; }

  const StateData* data_;
};

}  // namespace tactus::internal
