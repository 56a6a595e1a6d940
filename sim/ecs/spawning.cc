#include <algorithm>
// The part of WorldCore that makes entities.
#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/events.h"
#include "sim/ecs/schema/deadlines.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {

Entity FindSingleton(const Storage& storage, const RecordType& type) {
  const Table* table = storage.FindHiddenTable(type);
  return table == nullptr ? Entity() : table->EntityAt(0);
}

Entity FindSeat(const Storage& storage, PlayerId player) {
  // A game can add components to some seats, which spreads them over tables.
  for (const Table* table : storage.tables(Domain::kHidden)) {
    const uint32_t column = table->ColumnOf(TypeIndex<Seat>());
    if (column == 0) continue;
    Entity found;
    table->ForEachChunk(table->size(), [&](uint32_t chunk, uint32_t rows) {
      if (found != Entity()) return;
      const auto* const seats = reinterpret_cast<const Seat*>(table->ColumnData(chunk, column));
      const Seat* const seat = std::ranges::find(seats, seats + rows, player, &Seat::player);
      if (seat != seats + rows) found = table->Entities(chunk)[seat - seats];
    });
    if (found != Entity()) return found;
  }
  return {};
}

Table* WorldCore::TableFor(Domain domain, const EntityPrototype* values) {
  if (failed()) return nullptr;
  ArchetypeKey key{.domain = domain};
  if (values != nullptr) {
    key.prototype = EntityProtoId(values->id);
    for (const RecordValue& component : values->components) {
      if (!component.type->is_client_only()) key.Insert(*component.type);
    }
    if (!values->children.empty()) key.Insert(TypeOf<Child>());
  }
  return CheckTableCount(storage().TableFor(key));
}

Table* WorldCore::TableFor(Domain domain, const EntityPrototype& prototype) {
  const auto number =
      static_cast<uint32_t>(content().IndexOf(prototype) * kDomainCount + static_cast<size_t>(domain));
  Table*& shortcut = storage().ShortcutTo(Storage::Shortcut::kPrototype, number);
  if (shortcut == nullptr) shortcut = TableFor(domain, &prototype);
  return shortcut;
}

Table* WorldCore::TableWith(Table* table, const RecordType& type) {
  if (table == nullptr || table->ColumnOf(type.index) != 0) return table;
  return !failed() && CheckRegistered(type) ? CheckTableCount(storage().Toggled(*table, type)) : nullptr;
}

Table* WorldCore::CheckTableCount(Table& table) {
  if (table.index() < kMaxArchetypes) return &table;
  Fail(ErrorCode::kResourceExhausted,
       Concat("there are over ", kMaxArchetypes, " combinations of prototype and components"));
  return nullptr;
}

Entity WorldCore::FailFull(const Table* table) {
  if (failed()) return {};
  Fail(ErrorCode::kResourceExhausted,
       table->archetype().key().domain == Domain::kGame
           ? Concat("the world is full: max_entities is ", content().settings().max_entities)
           : Concat("there would be over ", Content::kMaxAuxiliaryEntities,
                    " entities in a domain outside the game's"));
  return {};
}

void WorldCore::WriteValue(Entity entity, const RecordType& type, std::span<const Lane> lanes, bool enabled) {
  std::byte* const cell = storage().FindToWrite(entity, type);
  if (type.is_buffer() &&
      !ResizeBuffer(*reinterpret_cast<BufferHandle*>(cell), type, lanes.size() / type.lane_count))
    return;
  TACTUS_CHECK(storage().WriteLanes(type, lanes, cell), "the buffer has room");
  if (type.options.enableable) storage().SetEnabled(entity, type, enabled);
}

void WorldCore::WritePrototype(Entity entity, const EntityPrototype& values) {
  for (const RecordValue& component : values.components) {
    const RecordType& type = *component.type;
    if (type.is_client_only()) continue;
    std::span<const Lane> lanes = component.lanes;
    if (type.has_deadlines) {
      lane_scratch_ = component.lanes;
      StartDelays(type, lane_scratch_, state_.now());
      lanes = lane_scratch_;
    }
    WriteValue(entity, type, lanes, component.enabled);
  }
  if (options_.role != WorldOptions::Role::kServer) AddClientComponents(entity, values);
}

void WorldCore::AddClientComponents(Entity entity, const EntityPrototype& values) {
  for (const RecordValue& component : values.components) {
    const RecordType& type = *component.type;
    if (!type.is_client_only()) continue;
    lane_scratch_ = component.lanes;
    StartDelays(type, lane_scratch_, state_.now());
    ArmDeadlines(type, lane_scratch_, state_.now());
    storage().client_components().Add(type, entity);
    WriteValue(entity, type, lane_scratch_, component.enabled);
  }
}

void WorldCore::EditDeadlines(Entity entity, DeadlineEdit edit, TimeSpan time) {
  const auto edit_component = [&](const RecordType& type) {
    std::byte* const cell = storage().FindToWrite(entity, type);
    storage().ReadLanes(type, cell, lane_scratch_);
    (edit == DeadlineEdit::kArm ? ArmDeadlines : ShiftDeadlines)(type, lane_scratch_, time);
    TACTUS_CHECK(storage().WriteLanes(type, lane_scratch_, cell), "the size is unchanged");
  };
  const Archetype& archetype = storage().Locate(entity).table->archetype();
  for (const uint32_t column : archetype.deadline_columns())
    edit_component(*archetype.columns()[column].type);
  storage().client_components().ForEach(entity, [&](const RecordType& type, ClientComponents::Cell) {
    if (type.has_deadlines) edit_component(type);
  });
}

void WorldCore::InitializeEntity(Entity entity, const EntityPrototype* values) {
  // Or a handler's query would find the entity only if its table is an old one, which depends on history.
  if (depth_ == 0) storage().ShowNewRows();
  const Scope scope(this);
  EditDeadlines(entity, DeadlineEdit::kArm, state_.now());
  // Every ghost comes here, since Ghost has a deadline.
  if (storage().Find(entity, TypeOf<Ghost>()) != nullptr)
    DispatchLifeCycle(TypeIndex<GhostSpawnedEvent>(), entity, nullptr);
  if (has_init_subscribers_) DispatchLifeCycle(TypeIndex<ComponentInitEvent>(), entity, nullptr);
  if (values != nullptr) SpawnChildren(entity, *values);
  if (has_init_subscribers_) DispatchLifeCycle(TypeIndex<MapInitEvent>(), entity, nullptr);
}

void WorldCore::SpawnChildren(Entity parent, const EntityPrototype& values) {
  for (const EntityProtoId id : values.children) {
    const EntityPrototype& prototype = *content().Find(id);
    Table* const table = TableWith(TableFor(parent.domain(), prototype), TypeOf<Parent>());
    const Entity child = BeginSpawn(table);
    if (failed()) return;
    WritePrototype(child, prototype);
    new (storage().FindToWrite(child, TypeOf<Parent>())) Parent{parent};
    AppendChild(parent, child);
    // In a child's prototype, the position is relative to the parent.
    const auto* origin = reinterpret_cast<const Position*>(storage().Find(parent, TypeOf<Position>()));
    auto* position = reinterpret_cast<Position*>(storage().FindToWrite(child, TypeOf<Position>()));
    if (origin != nullptr && position != nullptr) position->value += origin->value;
    if (storage().Find(child, TypeOf<Ghost>()) == nullptr)
      DispatchLifeCycle(TypeIndex<GhostSpawnedEvent>(), child, nullptr);
    FinishSpawn(child, *table, &prototype);
  }
}

Entity WorldCore::SpawnHidden(const RecordType& type, std::span<const Lane> lanes) {
  Table* const table = TableWith(TableFor(Domain::kHidden, nullptr), type);
  const Entity entity = BeginSpawn(table);
  if (failed()) return {};
  WriteValue(entity, type, lanes, true);
  FinishSpawn(entity, *table, nullptr);
  return entity;
}

}  // namespace tactus::internal
