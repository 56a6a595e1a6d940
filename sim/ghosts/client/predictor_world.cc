#include "sim/ghosts/client/predictor_world.h"

#include <algorithm>

#include "sim/ecs/table_view.h"
#include "sim/ecs/world_editor.h"
#include "sim/systems/prediction.h"

namespace tactus::internal {
namespace {

// It holds few entities of many kinds.
constexpr uint32_t kChunkShift = 6;

template <class Fn>
void ForEachRow(const WorldState& state, Domain domain, Fn fn) {
  for (const Table* table : TableView(state).tables(domain)) {
    for (uint32_t row = 0; row < table->size(); ++row) fn(table->EntityAt(row), *table);
  }
}

bool IsContext(WorldView world, Entity entity) { return world.IsPaused(entity) && IsInPlay(world, entity); }

uint64_t LastStampOf(const Table& table) {
  uint64_t stamp = 0;
  table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t) {
    for (uint32_t column = 0; column < table.archetype().columns().size(); ++column)
      stamp = std::max(stamp, table.LastWrite(chunk, column).stamp);
  });
  return stamp;
}

}  // namespace

PredictorWorld::PredictorWorld(Mirror& mirror, LocalIds& local_ids, std::optional<PlayerId> player)
    : mirror_(mirror),
      local_ids_(local_ids),
      player_(player),
      replica_(Replica::Empty(
          mirror.state().shared_content(),
          {.role = WorldOptions::Role::kPredictor, .chunk_shift = kChunkShift, .observer = this})) {}

void PredictorWorld::Load(const Baseline& baseline, const GhostPicture& simulated) {
  const std::shared_ptr<const GhostLayout>& layout = baseline.snapshot->sections[0]->layout;
  schema_ = {layout, &layout->schema()};
  named_ = baseline.named;
  replica_.BeginLoad(baseline.snapshot->tick, baseline.snapshot->frame, /*paused=*/false);
  for (const Domain domain : kDomains) Clear(domain);
  for (size_t i = 0; i < simulated.size(); ++i) Place(simulated[i], false);
  for (size_t i = 0; i < baseline.context.size(); ++i) Place(baseline.context[i], true);
  for (const Domain domain : kDomains)
    ForEachRow(state(), domain, [&](Entity ghost, const Table&) { CutLongAncestry(ghost); });
  NoteContextTables();
}

void PredictorWorld::NoteContextTables() {
  const TableView tables(state());
  tables.EndStampPeriod();
  idle_tables_.assign(tables.table_count(), std::nullopt);
  for (const Table* table : tables.tables(Domain::kGame)) {
    uint32_t row = 0;
    while (row < table->size() && IsContext(WorldView(state()), table->EntityAt(row))) ++row;
    if (row == table->size()) idle_tables_[table->index()] = {row, LastStampOf(*table)};
  }
}

void PredictorWorld::ForgetWrittenTables() {
  for (const Table* table : TableView(state()).tables(Domain::kGame)) {
    if (IsIdle(*table) && *idle_tables_[table->index()] != std::pair(table->size(), LastStampOf(*table)))
      idle_tables_[table->index()].reset();
  }
}

void PredictorWorld::Clear(Domain domain) {
  uint32_t& first = first_own_slot_[static_cast<size_t>(domain)];
  for (const Entity entity : named_) {
    if (entity.domain() == domain && mirror_.IsServerId(entity)) first = std::max(first, entity.slot() + 1);
  }
  replica_.Clear(domain, first);
}

void PredictorWorld::Place(const GhostValues& ghost, bool as_context) {
  const GhostBinding& binding = *ghost.binding;
  Table*& table = tables_[{binding.table->index(), as_context}];
  const bool pauses = as_context && binding.Find(TypeOf<Paused>()) == nullptr;
  if (table == nullptr) {
    ArchetypeKey key = binding.table->archetype().key();
    if (pauses) key.Insert(TypeOf<Paused>());
    table = &replica_.TableFor(key);
  }
  replica_.Place(*table, ghost.id);
  for (const GhostBinding::Component& component : binding.components) {
    const uint32_t count = component.type->lane_count;
    replica_.Write(ghost.id, *component.type, ghost.lanes.subspan(component.offset, count),
                   ghost.lanes[component.offset + count] != 0);
  }
  binding.ForEachBuffer(ghost.lanes, [&](const GhostBinding::Buffer& buffer, std::span<const Lane> items) {
    replica_.Write(ghost.id, *buffer.type, items, true);
  });
  if (pauses) WorldEditor<>(replica_.world()).Edit<Paused>(ghost.id) = kPausedAsContext;
}

void PredictorWorld::CutLongAncestry(Entity ghost) {
  const WorldView view(state());
  std::optional<Entity> above = view.ParentOf(ghost);
  for (int count = 0; above && count < kMaxAncestors; ++count) above = view.ParentOf(*above);
  if (above) WorldEditor<>(replica_.world()).Edit<Parent>(ghost) = Parent();
}

std::vector<Status> PredictorWorld::Step(const Frame& frame, GhostPicture& picture,
                                         std::vector<PredictedEvent>& events) {
  const size_t first_event = events.size();
  const int64_t tick = state().tick() + 1;
  // These are not the server's numbers, but each run of a tick makes the same guess.
  WorldEditor<>(replica_.world()).random() =
      Random(state().content().settings().seed, static_cast<uint64_t>(tick));
  events_ = &events;
  // Only a failure that AfterStage cannot mend, from start-up or loading, comes out here.
  if (!replica_.world().Step(frame).ok()) AfterStage({}, state());
  replica_.SetTick(tick);
  TakeEvents();

  picture.Clear();
  picture.partial = state().entity_count(Domain::kMarker) > 0;
  ForgetWrittenTables();
  for (const Domain domain : {Domain::kGame, Domain::kHidden}) {
    for (const Table* table : TableView(state()).tables(domain)) {
      if (IsIdle(*table)) continue;
      for (uint32_t row = 0; row < table->size(); ++row) Capture(table->EntityAt(row), *table, picture);
    }
  }
  picture.Rename([&](Entity entity) { return ShownId(entity); });
  for (PredictedEvent& event : std::span(events).subspan(first_event)) {
    for (const uint32_t lane : event.value.type->entity_lanes)
      event.value.lanes[lane] = LaneOf(ShownId(EntityIn(event.value.lanes[lane])));
  }
  return std::exchange(failures_, {});
}

void PredictorWorld::AfterStage(std::string_view, const WorldState&) {
  if (replica_.failure().ok()) return;
  failures_.push_back(replica_.failure());
  TakeEvents();
  replica_.Recover();
}

void PredictorWorld::TakeEvents() {
  const FrameReport& report = replica_.world().report();
  for (size_t i = 0; i < report.event_count(); ++i) {
    const PlayerEvent event = report.event(i);
    if (event.to.team && (!player_ || event.to.team != WorldView(state()).TeamOf(*player_))) continue;
    events_->push_back(
        {state().tick(), {event.type, {event.lanes.begin(), event.lanes.end()}}, event.recipient});
  }
}

void PredictorWorld::Capture(Entity entity, const Table& table, GhostPicture& picture) {
  if (IsContext(WorldView(state()), entity)) return;
  const GhostBinding* binding = BindingFor(table, IsOwned(entity));
  if (binding != nullptr) {
    Read(entity, *binding);
    const GhostValues ghost{entity, binding, lanes_};
    if (HasServerId(entity) || local_ids_.Find(entity)) return picture.Add(ghost);
    const std::optional<SpawnName> name = SpawnName::Of(ghost);
    if (name && local_ids_.Assign(entity, *name, state().tick())) return picture.Add(ghost);
  }
  picture.partial = true;
}

bool PredictorWorld::IsOwned(Entity entity) const {
  const WorldView view(state());
  if (const Seat* seat = view.Find<Seat>(entity)) return seat->player == player_;
  const GhostOwner* owner = view.Find<GhostOwner>(GhostRootOf(view, entity).value_or(entity));
  return owner != nullptr && owner->player == player_;
}

const GhostBinding* PredictorWorld::BindingFor(const Table& table, bool owned) {
  if (table.index() >= bindings_.size()) bindings_.resize(table.index() + size_t{1});
  const GhostBinding*& binding = bindings_[table.index()][owned ? 1 : 0];
  if (binding != nullptr) return binding;

  const ArchetypeKey& archetype = table.archetype().key();
  GhostLayoutKey key{.domain = archetype.domain, .owner = owned, .predicted = true};
  for (uint32_t i = 0; i < schema_->prototypes().size(); ++i) {
    if (EntityProtoId(schema_->prototypes()[i].id) == archetype.prototype) key.prototype = i + 1;
  }
  for (const RecordType* type : archetype.components) {
    const std::optional<uint32_t> index = schema_->FindComponent(*type);
    if (index && schema_->components()[*index].send.Includes(owned, true)) key.components.push_back(*index);
  }
  std::ranges::sort(key.components);
  const Result<const GhostBinding*> bound = mirror_.Bind(GhostLayout(schema_, std::move(key)));
  return binding = bound.ok() ? *bound : nullptr;
}

void PredictorWorld::Read(Entity entity, const GhostBinding& binding) {
  const auto [table, row] = replica_.Locate(entity);
  lanes_.resize(binding.buffers_offset());
  for (const GhostBinding::Component& component : binding.components) {
    const RecordType& type = *component.type;
    const uint32_t column = table->ColumnOf(type.index);
    type.pack(table->Cell(row, column), 1, &lanes_[component.offset]);
    lanes_[component.offset + type.lane_count] =
        !type.options.enableable || table->Enabled(row, column) ? 1 : 0;
  }
  for (const GhostBinding::Buffer& buffer : binding.buffers) {
    TableView(state()).ReadItems(entity, *buffer.type, items_);
    lanes_.push_back(static_cast<Lane>(items_.size()));
    lanes_.insert(lanes_.end(), items_.begin(), items_.end());
  }
}

bool PredictorWorld::HasUntouched(const GhostPicture& context) {
  for (size_t i = 0; i < context.size(); ++i) {
    const GhostValues ghost = context[i];
    const Table* table = replica_.Locate(ghost.id).table;
    if (table != nullptr && IsIdle(*table)) continue;
    if (table == nullptr || table != tables_[{ghost.binding->table->index(), true}]) return false;
    Read(ghost.id, *ghost.binding);
    if (!ghost.binding->Agree(ghost.lanes, lanes_)) return false;
  }
  return true;
}

Entity PredictorWorld::ShownId(Entity entity) const {
  if (entity == Entity() || HasServerId(entity)) return entity;
  return local_ids_.Find(entity).value_or(Entity(kLocalDomain, 0, 0));
}

}  // namespace tactus::internal
