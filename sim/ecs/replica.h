#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {

// A world whose entities, ids and clock are dictated by another world, as a ghost client's are by the
// server's. Its writes apply at once, check no rights or limits, and raise no event unless asked. Use none of
// them inside a query. Read it as any world, or with TableView.
class Replica {
 public:
  static constexpr size_t kMaxTables = WorldCore::kMaxArchetypes;

  explicit Replica(World world) : world_(std::move(world)) {}
  // It has no entity, not even a singleton.
  static Replica Empty(std::shared_ptr<const Content> content, const WorldOptions& options);

  World& world() { return world_; }
  const WorldState& state() const { return world_.state(); }

  // Starts taking another world's values of that moment, and clears the report.
  void BeginLoad(int64_t tick, uint64_t frame, bool paused);
  void SetTick(int64_t tick) { core().data().tick = tick; }

  // Entities

  // It lasts as long as the replica.
  Table& TableFor(const ArchetypeKey& key);
  Location Locate(Entity entity) { return storage().Locate(entity); }
  // Makes room for an id whose slot is not occupied. It forgets which slots are free for spawns.
  void Claim(Entity entity) { storage().ids(entity.domain()).Claim(entity, storage().mark().stamp); }
  // Destroys a domain's entities, and claims the slots below `first_own_slot`. Spawns take the rest, lowest
  // first.
  void Clear(Domain domain, uint32_t first_own_slot);
  // The id must be claimed. Write every component next.
  void Place(Table& table, Entity entity) { storage().Place(table, entity); }
  // Keeps the components that both tables have. Write the new ones next.
  Location Move(Entity entity, Location from, Table& to) { return storage().Move(entity, from, to); }
  // Keeps all the components. The new slot must not be occupied.
  void Rename(Entity from, Entity to);
  void Destroy(Entity entity) { storage().Destroy(entity, Locate(entity)); }

  // Components. The entity must have each, unless it is client-only and comes from a prototype.

  void Write(Entity entity, const RecordType& type, std::span<const Lane> lanes, bool enabled) {
    core().WriteValue(entity, type, lanes, enabled);
  }
  // Quicker, for a component that is not a buffer and whose column is known. It can go on for `count` rows
  // of one chunk.
  void WriteCell(Location at, uint32_t column, const RecordType& type, const Lane* lanes, size_t count = 1) {
    type.unpack(lanes, count, at.table->Cell(at.row, column));
    at.table->Touch(at.table->ChunkOf(at.row), column, storage().mark());
  }
  void SetEnabled(Entity entity, const RecordType& type, bool enabled) {
    storage().SetEnabled(entity, type, enabled);
  }
  void WritePrototype(Entity entity, const EntityPrototype& values) { core().WritePrototype(entity, values); }

  // Systems

  // Raises a life-cycle event for one of the entity's components, or for all if `only` is null.
  template <class Event>
  void Raise(Entity entity, const RecordType* only) {
    core().DispatchLifeCycle(TypeIndex<Event>(), entity, only);
  }
  // Runs those of its role once, and leaves the clock alone.
  void RunSystems(bool advancing) { core().RunSystems(advancing); }
  const Status& failure() { return core().failure(); }
  // Forgets the failure, the report and the despawns that were waiting, and changes nothing else.
  void Recover();

 private:
  WorldCore& core() { return *world_.core_; }
  Storage& storage() { return core().storage(); }

  World world_;
  std::vector<Lane> scratch_;
};

}  // namespace tactus::internal
