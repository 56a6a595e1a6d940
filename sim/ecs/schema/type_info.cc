#include "sim/ecs/schema/type_info.h"

#include <bit>
#include <numeric>

#include "sim/base/text.h"

namespace tactus {

const FieldInfo* TypeInfo::FindField(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &FieldInfo::name);
  return found == fields.end() ? nullptr : &*found;
}

std::vector<const FieldInfo*> TypeInfo::FieldsByName() const {
  std::vector<const FieldInfo*> sorted(fields.size());
  std::iota(sorted.begin(), sorted.end(), fields.data());
  std::ranges::stable_sort(sorted, std::less(), &FieldInfo::first_lane);
  return sorted;
}

bool TypeInfo::AnyField(FunctionRef<bool(const FieldInfo&)> test) const {
  if (element) return element->AnyField(test);
  return std::ranges::any_of(
      fields, [&](const FieldInfo& field) { return test(field) || field.type.AnyField(test); });
}

std::pair<Lane, Lane> TypeInfo::IntegerRange() const {
  const bool is_signed = kind == TypeKind::kSigned;
  const Lane max = INT64_MAX >> (63 - std::min(size - (is_signed ? 1 : 0), 63u));
  return {is_signed ? -max - 1 : 0, max};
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

static_assert(std::endian::native == std::endian::little, "text lanes are read as they lie in memory");

void PackText(std::string_view text, std::span<Lane> lanes) {
  std::ranges::fill(lanes, 0);
  text.copy(reinterpret_cast<char*>(lanes.data()), lanes.size_bytes());
}

std::string_view UnpackText(std::span<const Lane> lanes) {
  const std::string_view bytes(reinterpret_cast<const char*>(lanes.data()), lanes.size_bytes());
  return bytes.substr(0, ValidTextLength(bytes));
}

}  // namespace tactus
