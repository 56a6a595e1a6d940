#include "sim/ghosts/client/predictor_world.h"

#include <algorithm>

#include "sim/ecs/world_core.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/prediction.h"

namespace tactus::internal {
namespace {

constexpr std::array kDomains = {Domain::kGame, Domain::kMarker, Domain::kHidden};
// It holds few entities of many kinds.
constexpr uint32_t kChunkShift = 6;

template <class Fn>
void ForEachRow(const Storage& storage, Domain domain, Fn fn) {
  for (const Table* table : storage.tables(domain)) {
    for (uint32_t row = 0; row < table->size(); ++row) fn(table->EntityAt(row), *table);
  }
}

bool IsContext(WorldView world, Entity entity) { return world.IsPaused(entity) && IsInPlay(world, entity); }

WorldState EmptyState(const WorldState& like) {
  WorldState state;
  state.internal_data().content = like.shared_content();
  return state;
}

}  // namespace

PredictorWorld::PredictorWorld(Mirror& mirror, LocalIds& local_ids, std::optional<PlayerId> player)
    : mirror_(mirror),
      local_ids_(local_ids),
      player_(player),
      world_(EmptyState(mirror.world().state()),
             {.role = WorldOptions::Role::kPredictor, .chunk_shift = kChunkShift, .observer = this}) {}

Storage& PredictorWorld::storage() { return core().storage(); }

void PredictorWorld::Load(const Baseline& baseline, const GhostPicture& simulated) {
  const std::shared_ptr<const GhostLayout>& layout = baseline.snapshot->sections[0]->layout;
  schema_ = {layout, &layout->schema()};
  named_ = baseline.named;
  core().BeginActivity("replication");
  core().data().tick = baseline.snapshot->tick;
  core().data().frame = baseline.snapshot->frame;
  for (const Domain domain : kDomains) {
    for (Table* table : storage().tables(domain)) {
      for (uint32_t row = table->size(); row-- > 0;) storage().Destroy(table->EntityAt(row), {table, row});
    }
    ReserveIds(domain);
  }
  for (size_t i = 0; i < simulated.size(); ++i) Place(simulated[i], false);
  for (size_t i = 0; i < baseline.context.size(); ++i) Place(baseline.context[i], true);
  storage().ShowNewRows();
  for (const Domain domain : kDomains)
    ForEachRow(storage(), domain, [&](Entity ghost, const Table&) { CutLongAncestry(ghost); });
}

void PredictorWorld::ReserveIds(Domain domain) {
  uint32_t& first = first_own_slot_[static_cast<size_t>(domain)];
  for (const Entity entity : named_) {
    if (entity.domain() == domain && mirror_.IsServerId(entity)) first = std::max(first, entity.slot() + 1);
  }
  IdPool& ids = storage().ids(domain);
  const uint64_t stamp = storage().mark().stamp;
  ids.Claim(Entity(domain, first - 1, 0), stamp);
  // That dropped the free list. The slots that earlier runs spawned into go back on it, lowest first.
  for (auto slot = static_cast<uint32_t>(ids.slots().size()); slot-- > first;) {
    ids.Place(Entity(domain, slot, 0), 0, 0);
    ids.Free(Entity(domain, slot, 0), stamp);
  }
}

void PredictorWorld::Place(const GhostValues& ghost, bool as_context) {
  const GhostBinding& binding = *ghost.binding;
  Table*& table = tables_[{binding.table->index(), as_context}];
  const bool pauses = as_context && binding.Find(TypeOf<Paused>()) == nullptr;
  if (table == nullptr) {
    ArchetypeKey key = binding.table->archetype().key();
    if (pauses) key.Insert(TypeOf<Paused>());
    table = &storage().TableFor(key);
  }
  storage().Place(*table, ghost.id);
  for (const GhostBinding::Component& component : binding.components) {
    const uint32_t count = component.type->lane_count;
    core().WriteValue(ghost.id, *component.type, ghost.lanes.subspan(component.offset, count),
                      ghost.lanes[component.offset + count] != 0);
  }
  binding.ForEachBuffer(ghost.lanes, [&](const GhostBinding::Buffer& buffer, std::span<const Lane> items) {
    core().WriteValue(ghost.id, *buffer.type, items, true);
  });
  if (pauses) new (storage().FindToWrite(ghost.id, TypeOf<Paused>())) Paused(kPausedAsContext);
}

void PredictorWorld::CutLongAncestry(Entity ghost) {
  const WorldView view(world_.state());
  std::optional<Entity> above = view.ParentOf(ghost);
  for (int count = 0; above && count < kMaxAncestors; ++count) above = view.ParentOf(*above);
  if (above) new (storage().FindToWrite(ghost, TypeOf<Parent>())) Parent();
}

void PredictorWorld::Step(const Frame& frame, GhostPicture& picture, std::vector<PredictedEvent>& events) {
  const size_t first_event = events.size();
  const int64_t tick = world_.state().tick() + 1;
  // These are not the server's numbers, but each run of a tick makes the same guess.
  core().data().random = Random(core().content().settings().seed, static_cast<uint64_t>(tick));
  events_ = &events;
  // Only a failure that AfterStage cannot mend, from start-up or loading, comes out here.
  if (!world_.Step(frame).ok()) AfterStage({}, world_.state());
  core().data().tick = tick;
  TakeEvents();

  picture.Clear();
  picture.partial = world_.state().entity_count(Domain::kMarker) > 0;
  for (const Domain domain : {Domain::kGame, Domain::kHidden})
    ForEachRow(storage(), domain,
               [&](Entity entity, const Table& table) { Capture(entity, table, picture); });
  picture.Rename([&](Entity entity) { return ShownId(entity); });
  for (PredictedEvent& event : std::span(events).subspan(first_event)) {
    entity_lanes_.clear();
    AppendEntityLanes(*event.value.type, 0, entity_lanes_);
    for (const uint32_t lane : entity_lanes_)
      event.value.lanes[lane] = LaneOf(ShownId(EntityIn(event.value.lanes[lane])));
  }
}

void PredictorWorld::AfterStage(std::string_view, const WorldState& state) {
  if (!core().failed()) return;
  ++failure_count_;
  last_failure_ = core().failure();
  TakeEvents();
  core().Restore(state);  // It forgets the failure and the report, and changes nothing else.
  // The despawns that waited were dropped.
  for (const Domain domain : kDomains) {
    ForEachRow(storage(), domain, [&](Entity entity, const Table&) {
      storage().ids(domain).Edit(entity, storage().mark().stamp).despawning = 0;
    });
  }
}

void PredictorWorld::TakeEvents() {
  const FrameReport& report = world_.report();
  for (size_t i = 0; i < report.event_count(); ++i) {
    const PlayerEvent event = report.event(i);
    if (event.to.team && (!player_ || event.to.team != WorldView(world_.state()).TeamOf(*player_))) continue;
    events_->push_back(
        {world_.state().tick(), {event.type, {event.lanes.begin(), event.lanes.end()}}, event.recipient});
  }
}

void PredictorWorld::Capture(Entity entity, const Table& table, GhostPicture& picture) {
  if (IsContext(WorldView(world_.state()), entity)) return;
  const GhostBinding* binding = BindingFor(table, IsOwned(entity));
  if (binding != nullptr) {
    Read(entity, *binding);
    const GhostValues ghost{entity, binding, lanes_};
    if (IsServers(entity) || local_ids_.Find(entity)) return picture.Add(ghost);
    const std::optional<SpawnName> name = SpawnName::Of(ghost);
    if (name && local_ids_.Assign(entity, *name, world_.state().tick())) return picture.Add(ghost);
  }
  picture.partial = true;
}

bool PredictorWorld::IsOwned(Entity entity) const {
  const WorldView view(world_.state());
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
  const auto [table, row] = storage().Locate(entity);
  lanes_.resize(binding.buffers_offset());
  for (const GhostBinding::Component& component : binding.components) {
    const RecordType& type = *component.type;
    const uint32_t column = table->ColumnOf(type.index);
    type.pack(table->Cell(row, column), 1, &lanes_[component.offset]);
    lanes_[component.offset + type.lane_count] =
        !type.options.enableable || table->Enabled(row, column) ? 1 : 0;
  }
  for (const GhostBinding::Buffer& buffer : binding.buffers) {
    storage().ReadLanes(*buffer.type, storage().Find(entity, *buffer.type), items_);
    lanes_.push_back(static_cast<Lane>(items_.size()));
    lanes_.insert(lanes_.end(), items_.begin(), items_.end());
  }
}

bool PredictorWorld::HasUntouched(const GhostPicture& context) {
  for (size_t i = 0; i < context.size(); ++i) {
    const GhostValues ghost = context[i];
    const Table* table = storage().Locate(ghost.id).table;
    if (table == nullptr || table != tables_[{ghost.binding->table->index(), true}]) return false;
    Read(ghost.id, *ghost.binding);
    if (!ghost.binding->Agree(ghost.lanes, lanes_)) return false;
  }
  return true;
}

bool PredictorWorld::IsServers(Entity entity) const { return std::ranges::binary_search(named_, entity); }

Entity PredictorWorld::ShownId(Entity entity) const {
  if (entity == Entity() || IsServers(entity)) return entity;
  return local_ids_.Find(entity).value_or(Entity(kLocalDomain, 0, 0));
}

}  // namespace tactus::internal
