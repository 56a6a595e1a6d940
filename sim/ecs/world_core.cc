#include "sim/ecs/world_core.h"

#include <algorithm>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/events.h"
#include "sim/ecs/schema/deadlines.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/ecs/storage/table_bytes.h"
#include "sim/ecs/supervisor.h"

namespace tactus::internal {
namespace {

bool ExistsOn(Side side, WorldOptions::Role role) {
  if (role == WorldOptions::Role::kOffline) return true;
  return side == Side::kShared || (side == Side::kServerOnly) == (role == WorldOptions::Role::kServer);
}

bool RunsOn(const SystemSpec& spec, WorldOptions::Role role) {
  if (role == WorldOptions::Role::kPredictor) return spec.side == Side::kShared && spec.predicted;
  return role == WorldOptions::Role::kMirror ? spec.side == Side::kClientOnly : ExistsOn(spec.side, role);
}

bool MayUse(const WorldCore& core, const SystemBase* system, Domain domain) {
  return std::ranges::any_of(core.content().game().systems(), [&](const SystemType& type) {
    return type.spec.MayUse(domain) && core.FindSystem(type.index) == system;
  });
}

}  // namespace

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

WorldCore::WorldCore(std::shared_ptr<const Content> content, const WorldOptions& options)
    : options_(options) {
  data().random = Random(content->settings().seed);
  data().storage = Storage::For(content->settings().max_entities, options.chunk_shift);
  data().content = std::move(content);
  data().live = true;

  for (const SystemType& type : state_.content().game().systems()) {
    if (!ExistsOn(type.spec.side, options.role)) continue;
    TACTUS_CHECK(type.make != nullptr, "this build has no server-only systems, so it cannot be a server");
    SystemBase& system = *systems_.emplace_back(type.make());
    system.core_ = this;
    system_by_index_.resize(std::max<size_t>(system_by_index_.size(), type.index + 1));
    system_by_index_[type.index] = &system;
  }
  BeginActivity("start-up");
  for (const SystemType& type : state_.content().game().systems()) {
    if (!RunsOn(type.spec, options.role)) continue;
    if (options_.supervisor != nullptr) options_.supervisor->BeforeSystem(type.spec);
    FindSystem(type.index)->Initialize();
  }
  start_up_failure_ = failure_;
  has_init_subscribers_ = !bus_.subscriptions(TypeIndex<ComponentInitEvent>()).empty() ||
                          !bus_.subscriptions(TypeIndex<MapInitEvent>()).empty();
  for (const Subscription& subscription : bus_.subscriptions(TypeIndex<ComponentShutdownEvent>())) {
    if (subscription.component != nullptr) shutdown_components_.push_back(subscription.component);
  }
}

void WorldCore::PrefetchForStep() {
  for (const std::unique_ptr<SystemBase>& system : systems_) Prefetch(system.get());
  storage().PrefetchTables();
}

void WorldCore::RunSystems(bool advancing) {
  advancing_ = advancing;
  storage().RenewStamp();  // For WorldReader::VersionOf.
  for (const SystemType& type : content().game().systems()) {
    if (!RunsOn(type.spec, options_.role) || failed() || (!advancing && !type.spec.also_while_paused))
      continue;
    BeginActivity(type.spec.name);
    if (options_.supervisor != nullptr) options_.supervisor->BeforeSystem(type.spec);
    FindSystem(type.index)->Update();
    if (options_.observer != nullptr) options_.observer->AfterStage(type.spec.name, state_);
  }
  advancing_ = false;
}

void WorldCore::BeginActivity(std::string_view name) {
  activity_ = name;
  ++activity_serial_;
}

void WorldCore::Restore(const WorldState& state) {
  TACTUS_CHECK(depth_ == 0, "a world cannot be restored from inside a query or an event");
  TACTUS_CHECK(!state.empty() && &state.content().game() == &content().game(),
               "the state is not of this world's game");
  state_.CopyFrom(state);
  failure_ = start_up_failure_;
  stand_in_systems_.clear();
  report_.Clear();
  BeginActivity("restore");
  // A state from a server or an image has no client-only components.
  if (options_.role == WorldOptions::Role::kServer || !storage().client_components().empty()) return;
  for (const Domain domain : kDomains) {
    for (const Table* table : storage().tables(domain)) {
      const EntityPrototype* prototype = content().Find(table->archetype().key().prototype);
      if (prototype == nullptr) continue;
      const auto is_client_only = [](const RecordValue& value) { return value.type->is_client_only(); };
      if (std::ranges::none_of(prototype->components, is_client_only)) continue;
      for (uint32_t row = 0; row < table->size(); ++row)
        AddClientComponents(table->EntityAt(row), *prototype);
    }
  }
}

void WorldCore::Fail(ErrorCode code, std::string_view message) {
  if (!failed()) failure_ = Status(code, Concat("tick ", state_.tick(), ", in ", activity_, ": ", message));
}

void* WorldCore::FailMissing(const RecordType& type, std::string_view message) {
  Fail(ErrorCode::kFailedPrecondition, message);
  stand_ins_.resize(std::max<size_t>(stand_ins_.size(), type.index + 1));
  std::vector<std::byte>& bytes = stand_ins_[type.index];
  bytes.resize(type.byte_size + 1);  // The 1 is for a tag to point at.
  type.unpack(type.defaults.data(), 1, bytes.data());
  return bytes.data();
}

SystemBase& WorldCore::FailMissingSystem(std::string_view name, std::unique_ptr<SystemBase> stand_in) {
  Fail(ErrorCode::kFailedPrecondition, Concat("the system ", name, " does not run in this world"));
  stand_in->core_ = this;
  return *stand_in_systems_.emplace_back(std::move(stand_in));
}

bool WorldCore::CheckRegistered(const RecordType& type) {
  if (content().game().Has(type)) return true;
  Fail(ErrorCode::kFailedPrecondition, type.name + " was not added to the game");
  return false;
}

ModuleState& WorldCore::EditState(const ModuleStateType& type) {
  if (std::ranges::count(content().game().state_types(), &type) == 0)
    Fail(ErrorCode::kFailedPrecondition, Concat(type.name, " was not added to the game"));
  return data().modules.FindOrMake(type);
}

void WorldCore::Dispatch(uint32_t event_index, const Entity* target, void* event, const bool* cancelled) {
  const Scope scope(this);
  for (const Subscription& subscription : bus_.subscriptions(event_index)) {
    if (cancelled != nullptr && *cancelled) return;
    if ((subscription.component == nullptr) != (target == nullptr)) continue;
    if (target != nullptr && !storage().IsEnabled(*target, *subscription.component)) continue;
    Deliver(subscription, target == nullptr ? Entity() : *target, event);
  }
}

void WorldCore::DispatchLifeCycle(uint32_t event_index, Entity target, const RecordType* only) {
  const Scope scope(this);
  std::byte event{};  // Life-cycle events are empty.
  for (const Subscription& subscription : bus_.subscriptions(event_index)) {
    if (subscription.component == nullptr || (only != nullptr && subscription.component != only)) continue;
    if (storage().Find(target, *subscription.component) != nullptr) Deliver(subscription, target, &event);
  }
}

void WorldCore::Deliver(const Subscription& subscription, Entity target, void* event) {
  const Domain domain = target.domain();
  if (IsIsolated(domain) && !MayUse(*this, subscription.system, domain)) return;
  if (event_depth_ == kMaxEventDepth) {
    Fail(ErrorCode::kResourceExhausted,
         Concat("event handlers are nested more than ", kMaxEventDepth, " deep"));
  }
  if (failed()) return;
  std::byte* cell = nullptr;
  if (subscription.component != nullptr) {
    cell = subscription.writes_component
               ? storage().FindToWrite(target, *subscription.component)
               : const_cast<std::byte*>(storage().Find(target, *subscription.component));
  }
  ++event_depth_;
  subscription.handle(*subscription.system, target, cell, event);
  --event_depth_;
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

bool WorldCore::MayGrow(size_t bytes, size_t entities) {
  if (options_.supervisor == nullptr || bytes == 0) return true;
  const Status status = options_.supervisor->BeforeGrowing(bytes, entities);
  if (!status.ok()) Fail(status.code(), status.message());
  return status.ok();
}

bool WorldCore::AskForRows(Table& table) {
  // In small steps, since a slab's pages take no memory until its rows are used.
  const uint32_t rows = std::clamp(table.size() / 8, 32u, 16'384u);
  const bool is_new = table.size() == 0 && table.granted_rows() == 0;
  if (!MayGrow((is_new ? BytesOfFirstRow(table) : 0) + rows * Storage::BytesPerRow(table), rows))
    return false;
  table.set_granted_rows(table.size() + rows);
  return true;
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
  storage().client_components().ForEach(entity, [&](const RecordType& type) {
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

bool WorldCore::MayHearShutdown(const Archetype& archetype) const {
  return std::ranges::any_of(shutdown_components_, [&](const RecordType* type) {
    return type->is_client_only() || archetype.ColumnOf(type->index) != 0;
  });
}

void WorldCore::Despawn(Entity entity) {
  const Location location = storage().Locate(entity);
  if (location.table == nullptr || failed()) return;
  const Archetype& archetype = location.table->archetype();
  const bool alone = archetype.ColumnOf(TypeIndex<Parent>()) == 0 && archetype.buffer_columns().empty();
  if (depth_ > 0 || !alone || MayHearShutdown(archetype)) return changes_.RequestDespawn(entity);
  if (despawn_observer_ != nullptr) despawn_observer_->BeforeDespawn(state_, entity);
  storage().Destroy(entity, location);
}

bool WorldCore::ResizeBuffer(BufferHandle& handle, const RecordType& type, size_t size) {
  if (size > kMaxBufferItems) {
    Fail(ErrorCode::kResourceExhausted,
         Concat("a ", type.name, " buffer would have over ", kMaxBufferItems, " items"));
  }
  BufferHeap& heap = storage().buffers();
  if (failed() || !MayGrow(heap.GrowthFor(handle, uint64_t{size} * type.byte_size), 0)) return false;
  if (!heap.Resize(handle, static_cast<uint32_t>(size), type.byte_size, storage().mark().stamp)) {
    Fail(ErrorCode::kResourceExhausted,
         Concat("the world's buffers would take over ", BufferHeap::kMaxBytes, " bytes"));
  }
  return !failed();
}

void WorldCore::AppendChild(Entity parent, Entity child) {
  auto& handle = *reinterpret_cast<BufferHandle*>(storage().FindToWrite(parent, TypeOf<Child>()));
  if (!ResizeBuffer(handle, TypeOf<Child>(), handle.size + 1)) return;
  new (storage().buffers().Write(handle, storage().mark().stamp) + (handle.size - 1) * sizeof(Child))
      Child{child};
}

}  // namespace tactus::internal
