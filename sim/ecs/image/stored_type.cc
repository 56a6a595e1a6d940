#include "sim/ecs/image/stored_type.h"

#include <memory>
#include <string>

namespace tactus::internal {
namespace {

constexpr int kMaxDepth = 16;
constexpr uint64_t kMaxLanes = 1 << 20;
constexpr uint64_t kMaxSize = 1024;
constexpr uint64_t kMaxFields = 64;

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
      lanes = 1 + static_cast<uint64_t>(type.capacity()) * type.element->lane_count;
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
      for (const FieldInfo* field : type.FieldsByName()) {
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

}  // namespace tactus::internal
