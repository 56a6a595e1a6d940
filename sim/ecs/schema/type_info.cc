#include "sim/ecs/schema/type_info.h"

#include <algorithm>

#include "sim/base/text.h"

namespace tactus {

const FieldInfo* TypeInfo::FindField(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &FieldInfo::name);
  return found == fields.end() ? nullptr : &*found;
}

RecordValue RecordValue::Default(const RecordType& type) {
  return {.type = &type, .lanes = type.is_buffer() ? std::vector<Lane>() : type.defaults};
}

void Patch::ApplyTo(RecordValue& value) const {
  value.enabled = enabled.value_or(value.enabled);
  if (type->is_buffer()) {
    if (fields != 0) value.lanes = lanes;
    return;
  }
  for (size_t i = 0; i < type->fields.size(); ++i) {
    if ((fields >> i & 1) == 0) continue;
    const FieldInfo& field = type->fields[i];
    std::ranges::copy(field.In(std::span(lanes)), field.In(std::span(value.lanes)).begin());
  }
}

void AppendEntityLanes(const TypeInfo& type, uint32_t first, std::vector<uint32_t>& lanes) {
  if (type.kind == TypeKind::kEntity) lanes.push_back(first);
  for (uint32_t at = 1; type.element && at < type.lane_count; at += type.element->lane_count)
    AppendEntityLanes(*type.element, first + at, lanes);
  for (const FieldInfo& field : type.fields) AppendEntityLanes(field.type, first + field.first_lane, lanes);
}

std::string TypeName(const TypeInfo& type) {
  switch (type.kind) {
    case TypeKind::kBool:
      return "bool";
    case TypeKind::kSigned:
      return Concat("int", type.size);
    case TypeKind::kUnsigned:
      return Concat("uint", type.size);
    case TypeKind::kEnum:
      return "enum";
    case TypeKind::kFixed:
      return "fixed";
    case TypeKind::kVec2:
      return "vec2";
    case TypeKind::kVec3:
      return "vec3";
    case TypeKind::kAngle:
      return "angle";
    case TypeKind::kTimeSpan:
      return "duration";
    case TypeKind::kEntity:
      return "entity";
    case TypeKind::kProtoId:
      return Concat("id<", type.name, ">");
    case TypeKind::kText:
      return Concat("text<", type.size, ">");
    case TypeKind::kOptional:
      return Concat("optional<", TypeName(*type.element), ">");
    case TypeKind::kList:
      return Concat("list<", TypeName(*type.element), ", ", type.size, ">");
    case TypeKind::kRecord:
      break;
  }
  return type.name;
}

}  // namespace tactus
