#include "sim/ghosts/client/mirror.h"

#include "sim/base/inlining.h"
#include "sim/base/text.h"
#include "sim/ecs/events.h"

namespace tactus::internal {
namespace {

// A server retires a slot whose generations have run out, so ids can pass its entity limit a little.
constexpr uint64_t kRetiredSlots = 65'536;

}  // namespace

Result<const GhostBinding*> Mirror::Bind(const GhostLayout& layout) {
  if (const auto found = bindings_.find(layout.key()); found != bindings_.end()) return &found->second;
  if (bindings_.size() == Replica::kMaxTables)
    return ResourceExhausted(Concat("the server sent over ", Replica::kMaxTables, " kinds of ghost"));
  for (const GhostLayout::Part& part : layout.parts()) {
    const RecordType* type = part.component->record;
    if (type == nullptr || !state().content().game().Has(*type) || !IsReplicated(*type))
      return FailedPrecondition("this game does not replicate " + Quote(part.component->type.name));
  }
  return &bindings_.try_emplace(layout.key(), layout, replica_).first->second;
}

bool Mirror::IsServerId(Entity id) const {
  return static_cast<size_t>(id.domain()) < kDomainCount && id.slot() != 0 &&
         id.slot() <= state().content().max_entities(id.domain()) + kRetiredSlots &&
         id.generation() <= Entity::kMaxGeneration;
}

Status Mirror::CheckIds(Domain domain, std::span<const Entity> ids) const {
  for (const Entity id : ids) {
    if (id.domain() != domain || !IsServerId(id))
      return DataLoss(Concat("the server sent the id ", id.id(), ", which this world cannot have"));
  }
  return {};
}

void Mirror::Remove(std::span<const Entity> ghosts) {
  for (const Entity ghost : ghosts) replica_.Raise<ComponentShutdownEvent>(ghost, nullptr);
  for (const Entity ghost : ghosts) replica_.Destroy(ghost);
}

void Mirror::Show(Entity ghost, const GhostPose& pose) {
  GhostSample& sample = *pose.current;
  const GhostBinding& binding = *sample.binding;
  Location location = replica_.Locate(ghost);
  const bool whole = !sample.written || location.table != binding.table;
  if (location.table == nullptr) location = Place(ghost, binding);
  if (location.table != binding.table) location = Move(ghost, location, *binding.table);

  for (const GhostBinding::Component& component : binding.components) {
    if (!whole && component.blended.empty()) continue;
    const RecordType& type = *component.type;
    replica_.WriteCell(location, component.column, type, Blend(component, pose));
    if (whole && type.options.enableable)
      replica_.SetEnabled(ghost, type, sample.lanes[component.offset + type.lane_count] != 0);
  }
  if (whole) WriteBuffers(ghost, sample);
  sample.written = true;
}

TACTUS_FLATTEN void Mirror::Write(std::span<const Entity> ghosts, const GhostBinding& binding,
                                  const GhostBinding::Component& component, const Lane* lanes) {
  // Ghosts that entered together lie in the order of their ids, so most runs fill a chunk.
  for (size_t done = 0, run = 0; done < ghosts.size(); done += run) {
    const Location first = replica_.Locate(ghosts[done]);
    run = 1;
    if (first.table != binding.table) continue;
    run = first.table->CountRun(first.row, ghosts.subspan(done));
    replica_.WriteCell(first, component.column, *component.type, lanes + done * component.type->lane_count,
                       run);
  }
}

Location Mirror::Place(Entity ghost, const GhostBinding& binding) {
  replica_.Claim(ghost);
  replica_.Place(*binding.table, ghost);
  replica_.WritePrototype(ghost, binding.client_only);
  added_.push_back({ghost, nullptr});
  return replica_.Locate(ghost);
}

Location Mirror::Move(Entity ghost, Location from, Table& to) {
  for (const RecordType* type : from.table->archetype().key().components) {
    if (to.ColumnOf(type->index) == 0) replica_.Raise<ComponentShutdownEvent>(ghost, type);
  }
  for (const RecordType* type : to.archetype().key().components) {
    if (from.table->ColumnOf(type->index) == 0) added_.push_back({ghost, type});
  }
  return replica_.Move(ghost, from, to);
}

void Mirror::WriteBuffers(Entity ghost, const GhostSample& sample) {
  sample.binding->ForEachBuffer(std::span(sample.lanes),
                                [&](const GhostBinding::Buffer& buffer, std::span<const Lane> items) {
                                  replica_.Write(ghost, *buffer.type, items, true);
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
  internal::Blend(component.blended, to, pose.weight, blended_.data());
  return blended_.data();
}

Status Mirror::EndFrame(int64_t ticks, bool changed) {
  for (const auto [ghost, type] : added_) {
    replica_.Raise<ComponentInitEvent>(ghost, type);
    if (type == nullptr) replica_.Raise<MapInitEvent>(ghost, nullptr);
  }
  added_.clear();
  if (ticks == 0 && changed) replica_.RunSystems(false);
  const int64_t last = state().tick();
  for (int64_t tick = last - ticks + 1; tick <= last; ++tick) {
    replica_.SetTick(tick);
    replica_.RunSystems(true);
  }
  return replica_.failure();
}

}  // namespace tactus::internal
