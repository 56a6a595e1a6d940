#include "sim/ghosts/client/mirror.h"

#include "sim/base/text.h"
#include "sim/ecs/events.h"
#include "sim/ecs/world_core.h"
#include "sim/math/wide.h"

namespace tactus::internal {
namespace {

// A server retires a slot whose generations have run out, so ids can pass its entity limit a little.
constexpr uint64_t kRetiredSlots = 65'536;

}  // namespace

Result<const GhostBinding*> Mirror::Bind(const GhostLayout& layout) {
  if (const auto found = bindings_.find(layout.key()); found != bindings_.end()) return &found->second;
  WorldCore& core = world_.internal_core();
  if (bindings_.size() == WorldCore::kMaxArchetypes)
    return ResourceExhausted(Concat("the server sent over ", WorldCore::kMaxArchetypes, " kinds of ghost"));
  for (const GhostLayout::Part& part : layout.parts()) {
    const RecordType* type = part.component->record;
    if (type == nullptr || !core.content().game().Has(*type) || !IsReplicated(*type))
      return FailedPrecondition("this game does not replicate " + Quote(part.component->type.name));
  }
  const auto added = bindings_.try_emplace(layout.key(), layout, core.content(), core.storage()).first;
  core.storage().ShowNewRows();
  return &added->second;
}

bool Mirror::IsServerId(Entity id) const {
  return static_cast<size_t>(id.domain()) < kDomainCount && id.slot() != 0 &&
         id.slot() <= world_.state().content().max_entities(id.domain()) + kRetiredSlots &&
         id.generation() <= Entity::kMaxGeneration;
}

Status Mirror::CheckIds(Domain domain, std::span<const Entity> ids) const {
  for (const Entity id : ids) {
    if (id.domain() != domain || !IsServerId(id))
      return DataLoss(Concat("the server sent the id ", id.id(), ", which this world cannot have"));
  }
  return {};
}

void Mirror::BeginFrame(int64_t tick, uint64_t frame, bool paused) {
  WorldCore& core = world_.internal_core();
  core.BeginActivity("replication");
  core.report().Clear();
  core.data().tick = tick;
  core.data().frame = frame;
  core.data().paused = paused;
  core.storage().ReachTick(tick);
}

void Mirror::Remove(std::span<const Entity> ghosts) {
  WorldCore& core = world_.internal_core();
  for (const Entity ghost : ghosts)
    core.DispatchLifeCycle(TypeIndex<ComponentShutdownEvent>(), ghost, nullptr);
  for (const Entity ghost : ghosts) core.storage().Destroy(ghost, core.storage().Locate(ghost));
}

void Mirror::Rename(Entity from, Entity to) {
  WorldCore& core = world_.internal_core();
  Storage& storage = core.storage();
  Table& table = *storage.Locate(from).table;
  storage.ids(to.domain()).Claim(to, storage.mark().stamp);
  storage.Place(table, to);
  const auto copy = [&](const RecordType& type) {
    storage.ReadLanes(type, storage.Find(from, type), blended_);
    core.WriteValue(to, type, blended_, storage.IsEnabled(from, type));
  };
  for (const RecordType* type : table.archetype().key().components) copy(*type);
  storage.client_components().ForEach(from, [&](const RecordType& type, ClientComponents::Cell) {
    storage.client_components().Add(type, to);
    copy(type);
  });
  storage.Destroy(from, storage.Locate(from));
}

void Mirror::Show(Entity ghost, const GhostPose& pose) {
  Storage& storage = world_.internal_core().storage();
  GhostSample& sample = *pose.current;
  const GhostBinding& binding = *sample.binding;
  Location location = storage.Locate(ghost);
  const bool whole = !sample.written || location.table != binding.table;
  if (location.table == nullptr) location = Place(ghost, binding);
  if (location.table != binding.table) location = Move(ghost, location, *binding.table);

  Table& table = *location.table;
  for (const GhostBinding::Component& component : binding.components) {
    if (!whole && component.blended.empty()) continue;
    const RecordType& type = *component.type;
    type.unpack(Blend(component, pose), table.Cell(location.row, component.column));
    table.Touch(table.ChunkOf(location.row), component.column, storage.mark());
    if (whole && type.options.enableable)
      storage.SetEnabled(ghost, type, sample.lanes[component.offset + type.lane_count] != 0);
  }
  if (whole) WriteBuffers(ghost, sample);
  sample.written = true;
}

Location Mirror::Place(Entity ghost, const GhostBinding& binding) {
  WorldCore& core = world_.internal_core();
  core.storage().ids(ghost.domain()).Claim(ghost, core.storage().mark().stamp);
  core.storage().Place(*binding.table, ghost);
  core.WritePrototype(ghost, binding.client_only);
  added_.push_back({ghost, nullptr});
  return core.storage().Locate(ghost);
}

Location Mirror::Move(Entity ghost, Location from, Table& to) {
  WorldCore& core = world_.internal_core();
  for (const RecordType* type : from.table->archetype().key().components) {
    if (to.ColumnOf(type->index) == 0)
      core.DispatchLifeCycle(TypeIndex<ComponentShutdownEvent>(), ghost, type);
  }
  for (const RecordType* type : to.archetype().key().components) {
    if (from.table->ColumnOf(type->index) == 0) added_.push_back({ghost, type});
  }
  return core.storage().Move(ghost, from, to);
}

void Mirror::WriteBuffers(Entity ghost, const GhostSample& sample) {
  sample.binding->ForEachBuffer(std::span(sample.lanes),
                                [&](const GhostBinding::Buffer& buffer, std::span<const Lane> items) {
                                  world_.internal_core().WriteValue(ghost, *buffer.type, items, true);
                                });
}

const Lane* Mirror::Blend(const GhostBinding::Component& component, const GhostPose& pose) {
  const Lane* const from = pose.current->lanes.data() + component.offset;
  if (pose.toward == nullptr || component.blended.empty()) return from;
  const GhostBinding::Component* other = &component;
  if (pose.toward->binding != pose.current->binding) {
    other = pose.toward->binding->Find(*component.type);
    if (other == nullptr || other->blended != component.blended) return from;
  }
  const Lane* const to = pose.toward->lanes.data() + other->offset;
  blended_.assign(from, from + component.type->lane_count);
  for (const auto [lane, is_angle, guard] : component.blended) {
    if (guard && from[*guard] != to[*guard]) continue;
    // An angle's difference, as a signed part of a turn, is the short way round.
    const Lane change = WrapToBits(WrappingSub(to[lane], from[lane]), is_angle ? 32 : 64);
    blended_[lane] = WrappingAdd(from[lane], (Fixed::FromRaw(change) * pose.weight).raw());
  }
  return blended_.data();
}

Status Mirror::EndFrame(int64_t ticks, bool changed) {
  WorldCore& core = world_.internal_core();
  for (const auto [ghost, type] : added_) {
    core.DispatchLifeCycle(TypeIndex<ComponentInitEvent>(), ghost, type);
    if (type == nullptr) core.DispatchLifeCycle(TypeIndex<MapInitEvent>(), ghost, nullptr);
  }
  added_.clear();
  if (ticks == 0 && changed) core.RunSystems(false);
  core.data().tick -= ticks;
  for (int64_t i = 0; i < ticks; ++i) {
    ++core.data().tick;
    core.RunSystems(true);
  }
  return core.failure();
}

}  // namespace tactus::internal
