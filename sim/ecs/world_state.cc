#include "sim/ecs/world_state.h"

#include "sim/base/text.h"
#include "sim/ecs/world_core.h"

namespace tactus {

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
