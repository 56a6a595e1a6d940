#include "sim/ecs/image/stored_type.h"

#include <algorithm>
#include <memory>
#include <string>

#include "sim/base/text.h"

namespace tactus::internal {
namespace {

constexpr int kMaxDepth = 16;
constexpr uint64_t kMaxLanes = 1 << 20;
constexpr uint64_t kMaxSize = 1024;
constexpr uint64_t kMaxFields = 64;

// In the order of their lanes.
std::vector<const FieldInfo*> FieldsByName(const TypeInfo& type) {
  std::vector<const FieldInfo*> fields;
  fields.reserve(type.fields.size());
  for (const FieldInfo& field : type.fields) fields.push_back(&field);
  std::ranges::stable_sort(fields, std::less(), &FieldInfo::first_lane);
  return fields;
}

TypeInfo ReadType(ByteReader& in, int depth);

uint64_t ReadFields(ByteReader& in, int depth, TypeInfo& record) {
  uint64_t lanes = 0;
  for (uint64_t count = in.AtMost(kMaxFields); count > 0 && in.ok(); --count) {
    FieldInfo field{.name = std::string(in.Text())};
    if (!record.fields.empty() && field.name <= record.fields.back().name) in.Fail();
    field.type = ReadType(in, depth + 1);
    field.first_lane = static_cast<uint32_t>(lanes);
    lanes += field.type.lane_count;
    record.fields.push_back(std::move(field));
  }
  return lanes;
}

TypeInfo ReadType(ByteReader& in, int depth) {
  if (depth > kMaxDepth) in.Fail();
  TypeInfo type{.kind = static_cast<TypeKind>(in.AtMost(static_cast<uint64_t>(TypeKind::kRecord)))};
  uint64_t lanes = 1;
  switch (type.kind) {
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
      type.size = static_cast<uint32_t>(in.AtMost(64));
      break;
    case TypeKind::kEnum:
      for (size_t count = in.Count(); count > 0 && in.ok(); --count) type.enum_names.emplace_back(in.Text());
      break;
    case TypeKind::kVec2:
      lanes = 2;
      break;
    case TypeKind::kVec3:
      lanes = 3;
      break;
    case TypeKind::kProtoId:
      type.name = in.Text();
      break;
    case TypeKind::kText:
      type.size = static_cast<uint32_t>(in.AtMost(kMaxSize));
      lanes = (type.size + 7) / 8;
      break;
    case TypeKind::kOptional:
    case TypeKind::kList:
      if (type.kind == TypeKind::kList) type.size = static_cast<uint32_t>(in.AtMost(kMaxSize));
      type.element = std::make_shared<TypeInfo>(ReadType(in, depth + 1));
      lanes = 1 + uint64_t{type.kind == TypeKind::kList ? type.size : 1} * type.element->lane_count;
      break;
    case TypeKind::kRecord:
      type.name = in.Text();
      lanes = ReadFields(in, depth, type);
      break;
    default:
      break;
  }
  type.lane_count = static_cast<uint32_t>(lanes <= kMaxLanes ? lanes : in.Fail());
  return type;
}

// Sets `identical` to false unless the lanes can be copied as they are.
Status CheckFits(const TypeInfo& stored, const TypeInfo& current, bool& identical) {
  const bool same_target = stored.kind != TypeKind::kProtoId || stored.name == current.name;
  if (stored.kind != current.kind || stored.size > current.size || !same_target) {
    return FailedPrecondition(
        Concat("it was saved as ", Quote(TypeName(stored)), " and is now ", TypeName(current)));
  }
  identical = identical && stored.lane_count == current.lane_count && stored.enum_names == current.enum_names;
  for (const std::string& name : stored.enum_names) {
    if (std::ranges::count(current.enum_names, name) == 0)
      return FailedPrecondition(Concat("the value ", Quote(name), " no longer exists"));
  }
  if (stored.element) return CheckFits(*stored.element, *current.element, identical);
  for (const FieldInfo& field : stored.fields) {
    const FieldInfo* match = current.FindField(field.name);
    if (match == nullptr)
      return FailedPrecondition(Concat("the field ", Quote(field.name), " no longer exists"));
    TACTUS_RETURN_IF_ERROR(CheckFits(field.type, match->type, identical).Within(match->name));
  }
  return {};
}

// `to` starts as the default value.
void ConvertValue(const TypeInfo& stored, const TypeInfo& current, std::span<const Lane> from,
                  std::span<Lane> to) {
  if (stored.kind == TypeKind::kRecord) {
    for (const FieldInfo& field : stored.fields) {
      const FieldInfo& match = *current.FindField(field.name);
      ConvertValue(field.type, match.type, field.In(from), match.In(to));
    }
    return;
  }
  std::ranges::fill(to, 0);
  if (stored.element) {
    const size_t old_stride = stored.element->lane_count;
    const size_t new_stride = current.element->lane_count;
    to[0] = std::clamp<Lane>(from[0], 0, stored.kind == TypeKind::kList ? stored.size : 1);
    for (size_t i = 0; i < static_cast<size_t>(to[0]); ++i) {
      const std::span<Lane> item = to.subspan(1 + i * new_stride, new_stride);
      std::ranges::copy(current.element->defaults, item.begin());
      ConvertValue(*stored.element, *current.element, from.subspan(1 + i * old_stride, old_stride), item);
    }
  } else if (stored.kind == TypeKind::kEnum && static_cast<uint64_t>(from[0]) < stored.enum_names.size()) {
    to[0] = std::ranges::find(current.enum_names, stored.enum_names[static_cast<size_t>(from[0])]) -
            current.enum_names.begin();
  } else {
    std::ranges::copy(from, to.begin());
  }
}

}  // namespace

void WriteType(const TypeInfo& type, ByteWriter& out) {
  out.Unsigned(static_cast<uint64_t>(type.kind));
  switch (type.kind) {
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
    case TypeKind::kText:
    case TypeKind::kList:
      out.Unsigned(type.size);
      break;
    case TypeKind::kEnum:
      out.Unsigned(type.enum_names.size());
      for (const std::string& name : type.enum_names) out.Text(name);
      break;
    case TypeKind::kProtoId:
      out.Text(type.name);
      break;
    case TypeKind::kRecord:
      out.Text(type.name);
      out.Unsigned(type.fields.size());
      for (const FieldInfo* field : FieldsByName(type)) {
        out.Text(field->name);
        WriteType(field->type, out);
      }
      break;
    default:
      break;
  }
  if (type.element) WriteType(*type.element, out);
}

TypeInfo ReadType(ByteReader& in) { return ReadType(in, 0); }

Result<LaneConverter> LaneConverter::Create(const TypeInfo& stored, const TypeInfo& current) {
  LaneConverter converter(stored, current);
  converter.identical_ = true;
  TACTUS_RETURN_IF_ERROR(CheckFits(stored, current, converter.identical_).Within(current.name));
  return converter;
}

void LaneConverter::Convert(std::span<const Lane> stored, std::span<Lane> current) const {
  std::ranges::copy(identical_ ? stored : std::span(current_->defaults), current.begin());
  if (!identical_) ConvertValue(*stored_, *current_, stored, current);
}

}  // namespace tactus::internal
