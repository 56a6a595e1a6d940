#include "sim/netplay/diagnosis/value_diff.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sim/base/text.h"
#include "sim/math/text.h"
#include "sim/netplay/diagnosis/state_diff.h"

namespace tactus {
namespace {

using Lanes = std::span<const Lane>;

Lanes Item(const TypeInfo& element, Lanes items, size_t index) {
  return items.subspan(index * element.lane_count, element.lane_count);
}

class FieldWalker {
 public:
  explicit FieldWalker(FunctionRef<void(const FieldDifference&)> visit) : visit_(visit) {}

  void Walk(const TypeInfo& type, Lanes left, Lanes right) {
    if (std::ranges::equal(left, right)) return;
    const size_t before = visited_;
    if (!left.empty() && !right.empty()) WalkParts(type, left, right);
    if (visited_ != before) return;
    ++visited_;
    visit_({path_, type, left, right});
  }

  void WalkItems(const TypeInfo& element, Lanes left, Lanes right) {
    if (element.lane_count == 0) return;
    const auto left_size = static_cast<Lane>(left.size() / element.lane_count);
    const auto right_size = static_cast<Lane>(right.size() / element.lane_count);
    WalkField("size", {.kind = TypeKind::kSigned, .lane_count = 1}, {&left_size, 1}, {&right_size, 1});
    const size_t length = path_.size();
    for (Lane i = 0; i < std::max(left_size, right_size); ++i) {
      const auto index = static_cast<size_t>(i);
      path_ += Concat("[", i, "]");
      Walk(element, i < left_size ? Item(element, left, index) : Lanes(),
           i < right_size ? Item(element, right, index) : Lanes());
      path_.resize(length);
    }
  }

 private:
  void WalkParts(const TypeInfo& type, Lanes left, Lanes right) {
    if (type.kind == TypeKind::kVec2 || type.kind == TypeKind::kVec3) {
      for (size_t i = 0; i < left.size(); ++i) {
        WalkField(std::string_view("xyz").substr(i, 1), {.kind = TypeKind::kFixed, .lane_count = 1},
                  left.subspan(i, 1), right.subspan(i, 1));
      }
    } else if (type.kind == TypeKind::kOptional && left[0] != 0 && right[0] != 0) {
      Walk(*type.element, left.subspan(1), right.subspan(1));
    } else if (type.kind == TypeKind::kList) {
      const size_t width = type.element->lane_count;
      WalkItems(*type.element, left.subspan(1, type.ItemCount(left) * width),
                right.subspan(1, type.ItemCount(right) * width));
    }
    for (const FieldInfo& field : type.fields)
      WalkField(field.name, field.type, field.In(left), field.In(right));
  }

  void WalkField(std::string_view name, const TypeInfo& type, Lanes left, Lanes right) {
    const size_t length = path_.size();
    path_.append(length == 0 ? "" : ".").append(name);
    Walk(type, left, right);
    path_.resize(length);
  }

  FunctionRef<void(const FieldDifference&)> visit_;
  std::string path_;
  size_t visited_ = 0;
};

}  // namespace

std::string TextToString(std::string_view text) {
  std::string out = "\"";
  for (size_t i = 0; i < text.size(); ++i) {
    const bool c1_control =
        text[i] == '\xc2' && i + 1 < text.size() && static_cast<uint8_t>(text[i + 1]) < 0xa0;
    const auto byte = static_cast<uint8_t>(text[c1_control ? ++i : i]);
    if (c1_control || byte < 0x20 || byte == 0x7f) {
      out.append("\\x").append({"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]});
      continue;
    }
    if (byte == '"' || byte == '\\') out += '\\';
    out += text[i];
  }
  return out + '"';
}

std::string ValueToString(const Content& content, const TypeInfo& type, Lanes lanes) {
  const Lane first = lanes.empty() ? 0 : lanes[0];
  const auto bits = static_cast<uint64_t>(first);
  std::string parts;
  const auto add_part = [&](const std::string& part) {
    parts.append(parts.empty() ? "" : ", ").append(part);
  };
  switch (type.kind) {
    case TypeKind::kBool:
      return bits > 1 ? Concat(first) : first == 1 ? "true" : "false";
    case TypeKind::kSigned:
      return Concat(first);
    case TypeKind::kUnsigned:
    case TypeKind::kEntity:
      return Concat(bits);
    case TypeKind::kEnum:
      return bits < type.enum_names.size() ? type.enum_names[static_cast<size_t>(bits)] : Concat(first);
    case TypeKind::kFixed:
      return ToString(Fixed::FromRaw(first));
    case TypeKind::kAngle:
      return ToString(Angle::FromRaw(static_cast<uint32_t>(bits))) + "deg";
    case TypeKind::kTimeSpan:
      return ToString(TimeSpan::FromRaw(first));
    case TypeKind::kProtoId: {
      const std::string_view id = content.IdOf(type.name, bits);
      return bits == 0 ? "none" : id.empty() ? Concat("unknown prototype ", bits) : std::string(id);
    }
    case TypeKind::kText:
      return TextToString(UnpackText(lanes));
    case TypeKind::kOptional:
      return first == 0 ? "none" : ValueToString(content, *type.element, lanes.subspan(1));
    case TypeKind::kVec2:
    case TypeKind::kVec3:
      for (const Lane lane : lanes) add_part(ToString(Fixed::FromRaw(lane)));
      return Concat("[", parts, "]");
    case TypeKind::kList:
      for (size_t i = 0; i < type.ItemCount(lanes); ++i)
        add_part(ValueToString(content, *type.element, type.Item(lanes, i)));
      return Concat("[", parts, "]");
    case TypeKind::kRecord:
      break;
  }
  for (const FieldInfo& field : type.fields)
    add_part(Concat(field.name, ": ", ValueToString(content, field.type, field.In(lanes))));
  return Concat("{", parts, "}");
}

std::string SideToString(const Content& content, const TypeInfo& type, Lanes lanes) {
  return lanes.empty() ? std::string(kAbsent) : ValueToString(content, type, lanes);
}

void DiffRecords(const RecordType& type, Lanes left, Lanes right,
                 FunctionRef<void(const FieldDifference&)> visit) {
  FieldWalker walker(visit);
  if (type.is_buffer()) return walker.WalkItems(type, left, right);
  walker.Walk(type, left, right);
}

}  // namespace tactus
