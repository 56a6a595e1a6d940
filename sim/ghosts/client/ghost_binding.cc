#include "sim/ghosts/client/ghost_binding.h"

#include <algorithm>
#include <iterator>

#include "sim/ecs/components.h"
#include "sim/systems/prediction/scenery.h"

namespace tactus::internal {

GhostBinding::GhostBinding(const GhostLayout& layout, Replica& replica)
    : exact(layout.key().predicted), column_offsets_(layout.columns().size()) {
  ArchetypeKey key{.domain = layout.key().domain};
  if (!layout.prototype_id().empty()) key.prototype = EntityProtoId(layout.prototype_id());
  for (const GhostLayout::Part& part : layout.parts()) key.Insert(*part.component->record);
  scenery = exact && IsScenery(key.components);
  table = &replica.TableFor(key);
  const Content& content = replica.state().content();

  for (const GhostLayout::Part& part : layout.parts()) {
    if (part.component->is_buffer) {
      AddBuffer(layout, part);
    } else {
      AddComponent(layout, part);
    }
  }
  if (const Component* position = Find(TypeOf<Position>())) position_offset_ = position->offset;
  if (const EntityPrototype* prototype = content.Find(key.prototype)) {
    std::ranges::copy_if(prototype->components, std::back_inserter(client_only.components),
                         [](const RecordValue& value) { return value.type->is_client_only(); });
  }
}

void GhostBinding::AddComponent(const GhostLayout& layout, const GhostLayout::Part& part) {
  const RecordType& type = *part.component->record;
  Component component{&type, static_cast<uint32_t>(initial_.size()), table->ColumnOf(type.index),
                      static_cast<uint32_t>(&part - layout.parts().data())};
  initial_.insert(initial_.end(), part.initial.begin(), part.initial.end());
  initial_.push_back(1);
  if (part.enabled_column) column_offsets_[*part.enabled_column] = component.offset + type.lane_count;
  for (uint32_t index = part.first_column; index < part.first_column + part.column_count; ++index) {
    const GhostLayout::Column& column = layout.columns()[index];
    column_offsets_[index] = component.offset + column.lane;
    if (!column.interpolated) continue;
    component.blended.push_back({column.lane, column.quantizer.kind() == LaneKind::kAngle,
                                 part.component->lanes[column.lane].count_lane});
  }
  for (const uint32_t lane : type.entity_lanes) entity_lanes_.push_back(component.offset + lane);
  components.push_back(std::move(component));
}

void GhostBinding::AddBuffer(const GhostLayout& layout, const GhostLayout::Part& part) {
  Buffer& buffer = buffers.emplace_back(Buffer{part.component->record});
  if (!part.buffer) return;
  std::ranges::transform(layout.buffers()[*part.buffer].item, std::back_inserter(buffer.sent_lanes),
                         &GhostLayout::Column::lane);
}

bool GhostBinding::Agree(std::span<const Lane> a, std::span<const Lane> b) const {
  if (std::ranges::any_of(column_offsets_, [&](uint32_t lane) { return a[lane] != b[lane]; })) return false;
  bool same = true;
  b = b.subspan(buffers_offset());
  ForEachBuffer(a, [&](const Buffer& buffer, std::span<const Lane> items) {
    const std::span<const Lane> others = b.subspan(1, static_cast<size_t>(b[0]));
    b = b.subspan(1 + others.size());
    if (buffer.sent_lanes.empty()) return;
    same = same && items.size() == others.size();
    for (size_t item = 0; same && item < items.size(); item += buffer.type->lane_count) {
      same = std::ranges::all_of(buffer.sent_lanes,
                                 [&](uint32_t lane) { return items[item + lane] == others[item + lane]; });
    }
  });
  return same;
}

std::optional<Vec3> GhostBinding::PositionIn(std::span<const Lane> sample) const {
  if (!position_offset_) return std::nullopt;
  const Lane* const lanes = &sample[*position_offset_];
  return Vec3{Fixed::FromRaw(lanes[0]), Fixed::FromRaw(lanes[1]), Fixed::FromRaw(lanes[2])};
}

void GhostBinding::ReadSample(const GhostRef& ghost, std::vector<Lane>& lanes,
                              std::vector<Lane>& scratch) const {
  const GhostSection& section = *ghost.section;
  const std::span<const GhostLayout::Column> columns = section.layout->columns();
  lanes = initial_;
  for (uint32_t column = 0; column < columns.size(); ++column)
    lanes[column_offsets_[column]] = columns[column].quantizer.Restore(section.Value(column, ghost.row));
  if (buffers.empty()) return;
  for (const GhostLayout::Part& part : section.layout->parts()) {
    if (!part.component->is_buffer) continue;
    section.Read(part, ghost.row, scratch);
    lanes.push_back(static_cast<Lane>(scratch.size()));
    lanes.insert(lanes.end(), scratch.begin(), scratch.end());
  }
}

const GhostBinding::Component* GhostBinding::Find(const RecordType& type) const {
  const auto found = std::ranges::find(components, &type, &Component::type);
  return found == components.end() ? nullptr : &*found;
}

}  // namespace tactus::internal
