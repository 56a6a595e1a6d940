#include "sim/ghosts/model/ghost_layout.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tactus {

std::vector<uint32_t> ToggleAgainstPrototype(const GhostSchema& schema, uint32_t prototype,
                                             std::span<const uint32_t> components) {
  std::vector<uint32_t> own, toggled;
  if (prototype != 0)
    std::ranges::transform(schema.prototypes()[prototype - 1].values, std::back_inserter(own),
                           &GhostPrototype::Value::component);
  std::ranges::set_symmetric_difference(own, components, std::back_inserter(toggled));
  return toggled;
}

GhostLayout::GhostLayout(std::shared_ptr<const GhostSchema> schema, GhostLayoutKey key)
    : schema_(std::move(schema)), key_(std::move(key)) {
  for (const uint32_t component : key_.components) {
    const size_t first_field = fields_.size();
    AddPart(component);
    for (Field& field : std::span(fields_).subspan(first_field))
      field.part = static_cast<uint32_t>(parts_.size() - 1);
  }
}

std::string_view GhostLayout::prototype_id() const {
  return key_.prototype == 0 ? std::string_view() : schema_->prototypes()[key_.prototype - 1].id;
}

const GhostLayout::Part* GhostLayout::FindPart(const RecordType& type) const {
  const auto found = std::ranges::find_if(parts_, [&](const Part& part) {
    const RecordType* record = part.component->record;
    if (record != nullptr) return record == &type;
    // A schema that was decoded without a game knows its components only by name.
    return schema_->FindComponent(type) == part.component - schema_->components().data();
  });
  return found == parts_.end() ? nullptr : &*found;
}

void GhostLayout::AddPart(uint32_t component_index) {
  const GhostComponent& component = schema_->components()[component_index];
  const GhostPrototype::Value* given = nullptr;
  if (key_.prototype != 0) {
    const std::vector<GhostPrototype::Value>& values = schema_->prototypes()[key_.prototype - 1].values;
    const auto found = std::ranges::find(values, component_index, &GhostPrototype::Value::component);
    if (found != values.end()) given = &*found;
  }
  Part& part =
      parts_.emplace_back(Part{&component, component.type.defaults, static_cast<uint32_t>(columns_.size())});
  if (component.is_buffer) return AddBuffer(part, given == nullptr ? std::span<const Lane>() : given->lanes);
  if (given != nullptr) part.initial = given->lanes;
  for (const FieldInfo& field : component.type.fields) {
    const auto first_column = static_cast<uint32_t>(columns_.size());
    AddColumns(component, field, part.initial, columns_);
    AddField(component, first_column);
  }
  part.column_count = static_cast<uint32_t>(columns_.size()) - part.first_column;
  if (!component.enableable) return;
  part.enabled_column = static_cast<uint32_t>(columns_.size());
  columns_.push_back({.initial = given == nullptr || given->enabled ? 1 : 0});
  fields_.push_back({static_cast<uint32_t>(channels_.size()), 1});
  channels_.push_back({*part.enabled_column, 1});
}

void GhostLayout::AddBuffer(Part& part, std::span<const Lane> initial_items) {
  const GhostComponent& component = *part.component;
  Buffer buffer;
  for (const FieldInfo& field : component.type.fields)
    AddColumns(component, field, part.initial, buffer.item);
  if (buffer.item.empty()) return;  // The client sees an empty buffer.
  for (size_t at = 0; at < initial_items.size(); at += component.type.lane_count) {
    for (const Column& column : buffer.item)
      buffer.initial.push_back(column.quantizer.Quantize(initial_items[at + column.lane]));
  }
  part.buffer = static_cast<uint32_t>(buffers_.size());
  fields_.push_back({.buffer = part.buffer});
  buffers_.push_back(std::move(buffer));
}

void GhostLayout::AddColumns(const GhostComponent& component, const FieldInfo& field,
                             std::span<const Lane> initial, std::vector<Column>& columns) const {
  if (!field.options.send.Includes(key_.owner, key_.predicted)) return;
  for (uint32_t lane = field.first_lane; lane < field.first_lane + field.type.lane_count; ++lane) {
    const LaneRule& rule = component.lanes[lane];
    if (rule.axis > schema_->dimensions()) continue;
    const Quantizer quantizer(rule.kind, key_.predicted ? 0 : rule.steps);
    columns.push_back({lane, quantizer, quantizer.Quantize(initial[lane]), rule.interpolated});
  }
}

void GhostLayout::AddField(const GhostComponent& component, uint32_t first_column) {
  const auto first_channel = static_cast<uint32_t>(channels_.size());
  for (uint32_t column = first_column; column < columns_.size(); ++column) {
    if (component.lanes[columns_[column].lane].axis > 1) {
      ++channels_.back().width;
    } else {
      channels_.push_back({column, 1});
    }
  }
  if (channels_.size() > first_channel)
    fields_.push_back({first_channel, static_cast<uint32_t>(channels_.size()) - first_channel});
}

}  // namespace tactus
