#include "sim/ecs/schema/value_check.h"

#include <algorithm>
#include <functional>
#include <string>

#include "sim/base/text.h"
#include "sim/math/text.h"

namespace tactus {
namespace {

std::string ScalarText(const TypeInfo& type, Lane lane) {
  if (type.kind == TypeKind::kFixed) return ToString(Fixed::FromRaw(lane));
  if (type.kind == TypeKind::kTimeSpan) return ToString(TimeSpan::FromRaw(lane));
  return Concat(lane);
}

Status CheckRange(const TypeInfo& type, Lane lane, Lane min, Lane max) {
  if (lane >= min && lane <= max) return {};
  const std::string rule = lane > max ? "at most " + ScalarText(type, max)
                           : min == 1 ? "above 0"
                                      : "at least " + ScalarText(type, min);
  return InvalidArgument(Concat("must be ", rule, ", not ", ScalarText(type, lane)));
}

Status CheckInteger(const TypeInfo& type, Lane lane, const FieldOptions& limits) {
  const auto [min, max] = type.IntegerRange();
  // A uint64 above 2^63 has a negative lane.
  if (type.kind == TypeKind::kUnsigned && type.size == 64 && lane < 0) lane = max;
  return CheckRange(type, lane, std::max(limits.min, min), std::min(limits.max, max));
}

Status CheckText(const TypeInfo& type, std::span<const Lane> lanes) {
  const std::string_view text = UnpackText(lanes);
  const auto is_zero = [](std::byte byte) { return byte == std::byte{0}; };
  if (text.size() <= type.size && std::ranges::all_of(std::as_bytes(lanes).subspan(text.size()), is_zero))
    return {};
  return InvalidArgument(Concat("must be UTF-8 of at most ", type.size, " bytes"));
}

Status CheckValue(const TypeInfo& type, std::span<const Lane> lanes, const FieldOptions& limits,
                  const ValueRules& rules);

Status CheckContainer(const TypeInfo& type, std::span<const Lane> lanes, const FieldOptions& limits,
                      const ValueRules& rules) {
  TACTUS_RETURN_IF_ERROR(CheckRange(type, lanes[0], 0, type.capacity()).Within("size"));
  const size_t count = type.ItemCount(lanes);
  for (size_t i = 0; i < count; ++i) {
    const Status status = CheckValue(*type.element, type.Item(lanes, i), limits, rules);
    if (!status.ok()) return type.kind == TypeKind::kList ? status.Within(Concat("item ", i + 1)) : status;
  }
  const bool rest_is_zero =
      std::ranges::all_of(lanes.subspan(1 + count * type.element->lane_count), std::logical_not());
  return rest_is_zero ? Status() : InvalidArgument("has data past its end");
}

Status CheckFields(const TypeInfo& type, std::span<const Lane> lanes, const ValueRules& rules,
                   uint64_t fields) {
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const FieldInfo& field = type.fields[i];
    if ((fields >> i & 1) != 0)
      TACTUS_RETURN_IF_ERROR(CheckField(field, field.In(lanes), rules).Within(field.name));
  }
  return {};
}

Status CheckValue(const TypeInfo& type, std::span<const Lane> lanes, const FieldOptions& limits,
                  const ValueRules& rules) {
  switch (type.kind) {
    case TypeKind::kBool:
      return CheckRange(type, lanes[0], 0, 1);
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
      return CheckInteger(type, lanes[0], limits);
    case TypeKind::kEnum:
      return CheckRange(type, lanes[0], 0, static_cast<Lane>(type.enum_names.size()) - 1);
    case TypeKind::kFixed:
    case TypeKind::kTimeSpan:
      return CheckRange(type, lanes[0], limits.min, limits.max);
    case TypeKind::kAngle:
      return CheckRange(type, lanes[0], 0, UINT32_MAX);
    case TypeKind::kEntity:
      return CheckRange(type, lanes[0], 0, INT64_MAX);
    case TypeKind::kVec2:
      return {};
    case TypeKind::kVec3:
      return rules.dimensions == 2 && lanes[2] != 0
                 ? InvalidArgument("z must be 0 in a world of 2 dimensions")
                 : Status();
    case TypeKind::kProtoId:
      if (rules.prototype_exists(type.name, static_cast<uint64_t>(lanes[0]))) return {};
      return InvalidArgument(
          Concat("must name a prototype of type ", Quote(type.name), " that exists and is not abstract"));
    case TypeKind::kText:
      return CheckText(type, lanes);
    case TypeKind::kOptional:
    case TypeKind::kList:
      return CheckContainer(type, lanes, limits, rules);
    case TypeKind::kRecord:
      break;
  }
  return CheckFields(type, lanes, rules, Patch::kAllFields);
}

Status CheckItems(const RecordType& type, std::span<const Lane> lanes, const ValueRules& rules) {
  const size_t count = lanes.size() / type.lane_count;
  if (count > kMaxBufferItems)
    return InvalidArgument(Concat("has ", count, " items; the limit is ", kMaxBufferItems));
  for (size_t i = 0; i < count; ++i) {
    const Status status =
        CheckFields(type, lanes.subspan(i * type.lane_count, type.lane_count), rules, Patch::kAllFields);
    if (!status.ok()) return status.Within(Concat("item ", i + 1));
  }
  return {};
}

}  // namespace

Status CheckField(const FieldInfo& field, std::span<const Lane> lanes, const ValueRules& rules) {
  FieldOptions limits = field.options;
  if (limits.deadline != DeadlineKind::kNone && limits.min == INT64_MIN) limits.min = 0;
  return CheckValue(field.type, lanes, limits, rules);
}

Status CheckRecord(const RecordType& type, std::span<const Lane> lanes, const ValueRules& rules,
                   uint64_t fields) {
  const bool whole = type.is_buffer() ? lanes.size() % type.lane_count == 0 : lanes.size() == type.lane_count;
  if (!whole) return InvalidArgument(Concat(type.name, ": the value has the wrong size"));
  return (type.is_buffer() ? CheckItems(type, lanes, rules) : CheckFields(type, lanes, rules, fields))
      .Within(type.name);
}

}  // namespace tactus
