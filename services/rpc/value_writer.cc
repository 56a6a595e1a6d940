#include "services/rpc/value_writer.h"

#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/math/text.h"

namespace tactus::rpc {
namespace {

using google::protobuf::Value;

void WriteNumber(TypeKind kind, Lane lane, Value& out) {
  if (const std::optional<double> number = ExactNumber(kind, lane)) return out.set_number_value(*number);
  if (kind == TypeKind::kFixed) return out.set_string_value(ToString(Fixed::FromRaw(lane)));
  out.set_string_value(kind == TypeKind::kSigned ? Concat(lane) : Concat(static_cast<uint64_t>(lane)));
}

// Null stands for what has no name, such as a ProtoId that was never set.
void WriteName(std::string_view name, Value& out) {
  if (name.empty()) return out.set_null_value(google::protobuf::NULL_VALUE);
  out.set_string_value(name);
}

}  // namespace

void ValueWriter::Write(const TypeInfo& type, std::span<const Lane> lanes, Value& out) const {
  switch (type.kind) {
    case TypeKind::kBool:
      return out.set_bool_value(lanes[0] != 0);
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
    case TypeKind::kEntity:
    case TypeKind::kFixed:
    case TypeKind::kAngle:
      return WriteNumber(type.kind, lanes[0], out);
    case TypeKind::kEnum:
      if (static_cast<uint64_t>(lanes[0]) >= type.enum_names.size())
        return WriteNumber(TypeKind::kSigned, lanes[0], out);
      return WriteName(type.enum_names[lanes[0]], out);
    case TypeKind::kVec2:
    case TypeKind::kVec3:
      for (const Lane lane : lanes)
        WriteNumber(TypeKind::kFixed, lane, *out.mutable_list_value()->add_values());
      return;
    case TypeKind::kTimeSpan:
      return out.set_string_value(ToString(TimeSpan::FromRaw(lanes[0])));
    case TypeKind::kProtoId:
      return WriteName(content_.IdOf(type.name, lanes[0]), out);
    case TypeKind::kText:
      return out.set_string_value(UnpackText(lanes));
    case TypeKind::kOptional:
    case TypeKind::kList:
      return WriteContainer(type, lanes, out);
    case TypeKind::kRecord:
      return WriteFields(type, lanes, *out.mutable_struct_value());
  }
}

void ValueWriter::WriteContainer(const TypeInfo& type, std::span<const Lane> lanes, Value& out) const {
  const std::span<const Lane> held = lanes.subspan(1, lanes[0] * type.element->lane_count);
  if (type.kind == TypeKind::kList) return WriteItems(*type.element, held, *out.mutable_list_value());
  if (lanes[0] == 0) return out.set_null_value(google::protobuf::NULL_VALUE);
  Write(*type.element, held, out);
}

void ValueWriter::WriteFields(const TypeInfo& record, std::span<const Lane> lanes,
                              google::protobuf::Struct& out) const {
  for (const FieldInfo& field : record.fields)
    Write(field.type, field.In(lanes), (*out.mutable_fields())[field.name]);
}

void ValueWriter::WriteItems(const TypeInfo& item, std::span<const Lane> lanes,
                             google::protobuf::ListValue& out) const {
  for (; !lanes.empty(); lanes = lanes.subspan(item.lane_count))
    Write(item, lanes.first(item.lane_count), *out.add_values());
}

void ValueWriter::WriteComponents(std::span<const RecordValue> values, ComponentMap& out) const {
  for (const auto& [type, lanes, enabled] : values) {
    v1::Component& component = out[content_.game().NameOf(*type)];
    if (type->options.enableable) component.set_enabled(enabled);
    if (type->is_buffer()) {
      WriteItems(*type, lanes, *component.mutable_items());
    } else if (!type->fields.empty()) {
      WriteFields(*type, lanes, *component.mutable_fields());
    }
  }
}

}  // namespace tactus::rpc
