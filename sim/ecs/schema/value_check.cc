#include "sim/ecs/schema/value_check.h"

#include <algorithm>
#include <limits>
#include <string>

#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/math/text.h"

namespace tactus {
namespace {

constexpr Lane kMinLane = std::numeric_limits<Lane>::min();
constexpr Lane kMaxLane = std::numeric_limits<Lane>::max();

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
  if (type.kind == TypeKind::kSigned) {
    const Lane max = kMaxLane >> (64 - type.size);
    return CheckRange(type, lane, std::max(limits.min, -max - 1), std::min(limits.max, max));
  }
  if (type.size < 64) {
    return CheckRange(type, lane, std::max<Lane>(limits.min, 0),
                      std::min(limits.max, (Lane{1} << type.size) - 1));
  }
  // A uint64 above 2^63 has a negative lane.
  return CheckRange(type, lane < 0 ? kMaxLane : lane, limits.min, limits.max);
}

Status CheckZeros(std::span<const Lane> lanes) {
  const bool zeros = std::ranges::all_of(lanes, [](Lane lane) { return lane == 0; });
  return zeros ? Status() : InvalidArgument("has data past its end");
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
  const bool is_list = type.kind == TypeKind::kList;
  TACTUS_RETURN_IF_ERROR(CheckRange(type, lanes[0], 0, is_list ? type.size : 1).Within("size"));
  const uint32_t stride = type.element->lane_count;
  const auto count = static_cast<size_t>(lanes[0]);
  for (size_t i = 0; i < count; ++i) {
    const Status status = CheckValue(*type.element, lanes.subspan(1 + i * stride, stride), limits, rules);
    if (!status.ok()) return is_list ? status.Within(Concat("item ", i + 1)) : status;
  }
  return CheckZeros(lanes.subspan(1 + count * stride));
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
      return CheckRange(type, lanes[0], 0, std::numeric_limits<uint32_t>::max());
    case TypeKind::kEntity:
      return CheckRange(type, lanes[0], 0, kMaxLane);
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
  if (limits.deadline != DeadlineKind::kNone && limits.min == kMinLane) limits.min = 0;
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
