#include "sim/ecs/replica.h"

#include "sim/ecs/world_internals.h"

namespace tactus::internal {

Replica Replica::Empty(std::shared_ptr<const Content> content, const WorldOptions& options) {
  WorldState state;
  WorldInternals::DataOf(state).content = std::move(content);
  return Replica(World(state, options));
}

void Replica::BeginLoad(int64_t tick, uint64_t frame, bool paused) {
  core().BeginActivity("replication");
  core().report().Clear();
  core().data().tick = tick;
  core().data().frame = frame;
  core().data().paused = paused;
  storage().ReachTick(tick);
}

Table& Replica::TableFor(const ArchetypeKey& key) {
  Table& table = storage().TableFor(key);
  storage().ShowNewRows();
  return table;
}

void Replica::Clear(Domain domain, uint32_t first_own_slot) {
  for (Table* table : storage().tables(domain)) {
    for (uint32_t row = table->size(); row-- > 0;) storage().Destroy(table->EntityAt(row), {table, row});
  }
  Claim(Entity(domain, first_own_slot - 1, 0));
  // That dropped the free list, so the slots that earlier spawns took go back on it.
  IdPool& ids = storage().ids(domain);
  for (auto slot = static_cast<uint32_t>(ids.slots().size()); slot-- > first_own_slot;) {
    ids.Place(Entity(domain, slot, 0), 0, 0);
    ids.Free(Entity(domain, slot, 0), storage().mark().stamp);
  }
}

void Replica::Rename(Entity from, Entity to) {
  Table& table = *Locate(from).table;
  Claim(to);
  Place(table, to);
  const auto copy = [&](const RecordType& type) {
    storage().ReadLanes(type, storage().Find(from, type), scratch_);
    Write(to, type, scratch_, storage().IsEnabled(from, type));
  };
  for (const RecordType* type : table.archetype().key().components) copy(*type);
  storage().client_components().ForEach(from, [&](const RecordType& type) {
    storage().client_components().Add(type, to);
    copy(type);
  });
  Destroy(from);
}

void Replica::Recover() {
  core().Restore(state());
  for (const Domain domain : kDomains) {
    for (const Table* table : storage().tables(domain)) {
      for (uint32_t row = 0; row < table->size(); ++row)
        storage().ids(domain).Edit(table->EntityAt(row), storage().mark().stamp).despawning = 0;
    }
  }
}

}  // namespace tactus::internal
