#include "services/content/value_reader.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/math/text.h"

namespace tactus::content {
namespace {

constexpr std::array<std::string_view, 3> kAxes = {"x", "y", "z"};

template <class T>
Result<Lane> ToLane(const Result<T>& parsed) {
  if (!parsed.ok()) return parsed.status();
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Lane>(*parsed);
  } else {
    return static_cast<Lane>(parsed->raw());
  }
}

Result<Lane> ParseLane(const TypeInfo& type, std::string_view text) {
  switch (type.kind) {
    case TypeKind::kFixed:
    case TypeKind::kVec2:
    case TypeKind::kVec3:
      return ToLane(ParseFixed(text));
    case TypeKind::kAngle:
      return ToLane(ParseAngle(text));
    case TypeKind::kTimeSpan:
      return ToLane(ParseTimeSpan(text));
    default:
      break;
  }
  return type.kind == TypeKind::kUnsigned && type.size == 64 ? ToLane(ParseUnsigned(text))
                                                             : ToLane(ParseInteger(text));
}

std::string_view VectorShape(const TypeInfo& type) {
  return type.kind == TypeKind::kVec2 ? "[x, y]" : "[x, y] or [x, y, z]";
}

}  // namespace

uint64_t ValueReader::ReadFields(const TypeInfo& record, const Entries& entries, std::span<Lane> lanes,
                                 std::string_view what, std::span<const std::string_view> other_keys) const {
  std::vector<std::string_view> known(other_keys.begin(), other_keys.end());
  uint64_t given = 0;
  for (size_t i = 0; i < record.fields.size(); ++i) {
    const FieldInfo& field = record.fields[i];
    known.push_back(field.name);
    const Node* value = Find(entries, field.name);
    if (value == nullptr) continue;
    given |= uint64_t{1} << i;
    Read(*value, {field.type, field.options, field.In(lanes), Concat(what, ".", field.name)});
  }
  CheckKeys(entries, what, known, diagnostics_);
  return given;
}

void ValueReader::CheckOmitted(const TypeInfo& record, uint64_t given, std::span<const Lane> lanes,
                               std::string_view what, Place place) const {
  for (size_t i = 0; i < record.fields.size(); ++i) {
    if ((given >> i & 1) != 0) continue;
    const FieldInfo& field = record.fields[i];
    const bool names_nothing = field.type.kind == TypeKind::kProtoId && field.In(lanes)[0] == 0;
    if (field.options.required || names_nothing) {
      diagnostics_.Error(place, Concat(what, ": ", Quote(field.name), " is missing"));
    } else if (const Status status = Check(field, field.In(lanes));
               !status.ok() && !diagnostics_.missing_prototypes()) {
      diagnostics_.Error(place, Concat(what, ": give ", Quote(field.name),
                                       ", as its default is refused: ", status.message()));
    }
  }
}

void ValueReader::ReadRecord(const TypeInfo& record, const Node& node, std::span<Lane> lanes,
                             std::string_view what) const {
  if (!node.is_map()) {
    const auto append_name = [](std::string* out, const FieldInfo& field) { out->append(field.name); };
    ReportShape(node, what, Concat("a map {", absl::StrJoin(record.fields, ", ", append_name), "}"),
                diagnostics_);
    return;
  }
  CheckOmitted(record, ReadFields(record, node.entries, lanes, what), lanes, what, node.place);
}

void ValueReader::ReadItem(const TypeInfo& record, const Node& node, std::span<Lane> lanes,
                           std::string_view what) const {
  if (record.fields.size() != 1 || Find(node.entries, record.fields[0].name) != nullptr) {
    ReadRecord(record, node, lanes, what);
    return;
  }
  Read(node, {record.fields[0].type, record.fields[0].options, lanes, what});
}

void ValueReader::Read(const Node& node, const Target& target) const {
  const size_t faults = diagnostics_.fault_count();
  switch (target.type.kind) {
    case TypeKind::kRecord:
      ReadRecord(target.type, node, target.lanes, target.what);
      return;
    case TypeKind::kList:
      ReadContainer(ItemsOf(&node, target.what, diagnostics_), target);
      return;
    case TypeKind::kOptional:
      ReadContainer(std::span<const Node* const>(std::array{&node}).first(node.is_null() ? 0 : 1), target);
      return;
    case TypeKind::kBool:
      target.lanes[0] = ReadBool(node, target.what, diagnostics_) ? 1 : 0;
      return;
    case TypeKind::kEnum:
      ReadEnum(node, target);
      return;
    case TypeKind::kProtoId:
      ReadProtoId(node, target);
      return;
    case TypeKind::kText:
      PackText(TextIn(node, target.what, target.type.size, diagnostics_), target.lanes);
      return;
    case TypeKind::kVec2:
    case TypeKind::kVec3:
      ReadVector(node, target);
      break;
    case TypeKind::kSigned:
    case TypeKind::kUnsigned:
    case TypeKind::kFixed:
    case TypeKind::kAngle:
    case TypeKind::kTimeSpan:
    case TypeKind::kEntity:
      ReadNumber(node, target, 0);
      break;
  }
  if (diagnostics_.fault_count() == faults) CheckLimits(node, target);
}

void ValueReader::ReadContainer(std::span<const Node* const> items, const Target& target) const {
  if (target.type.kind == TypeKind::kList && items.size() > target.type.size) {
    diagnostics_.Error(
        items[target.type.size]->place,
        Concat(target.what, ": must have at most ", target.type.size, " items, not ", items.size()));
    items = items.first(target.type.size);
  }
  std::ranges::fill(target.lanes, 0);
  target.lanes[0] = static_cast<Lane>(items.size());
  const TypeInfo& element = *target.type.element;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::span<Lane> lanes = target.lanes.subspan(1 + i * element.lane_count, element.lane_count);
    std::ranges::copy(element.defaults, lanes.begin());
    Read(*items[i], {element, target.limits, lanes, target.what});
  }
}

void ValueReader::ReadEnum(const Node& node, const Target& target) const {
  const std::vector<std::string>& names = target.type.enum_names;
  auto found = std::ranges::find(names, node.text);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [&](const std::string& name) { return absl::EqualsIgnoreCase(name, node.text); });
  }
  if (found != names.end()) {
    target.lanes[0] = found - names.begin();
    return;
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  ReportShape(node, target.what, "one of " + absl::StrJoin(names, ", "), diagnostics_,
              {node.text, candidates});
}

void ValueReader::ReadProtoId(const Node& node, const Target& target) const {
  if (!node.is_scalar()) {
    ReportShape(node, target.what, "the id of a prototype", diagnostics_);
    return;
  }
  prototypes_.FindConcrete(target.type.name, node, target.what);
  target.lanes[0] = static_cast<Lane>(NameHash(node.text));
}

void ValueReader::ReadVector(const Node& node, const Target& target) const {
  std::ranges::fill(target.lanes, 0);
  if (node.is_map()) {
    ReadAxes(node, target);
    return;
  }
  std::vector<Node> pieces;
  if (node.is_scalar()) {
    for (const std::string_view piece : absl::StrSplit(node.text, absl::MaxSplits(',', 3))) {
      pieces.push_back({.kind = Node::Kind::kScalar, .place = node.place, .text = std::string(piece)});
    }
  }
  const size_t count = node.is_list() ? node.items.size() : pieces.size();
  if (count >= 2 && count <= target.lanes.size()) {
    for (size_t i = 0; i < count; ++i) {
      ReadNumber(node.is_list() ? *node.items[i] : pieces[i], target, i);
    }
  } else {
    ReportShape(node, target.what, VectorShape(target.type), diagnostics_);
  }
}

void ValueReader::ReadAxes(const Node& node, const Target& target) const {
  const auto axes = std::span(kAxes).first(target.lanes.size());
  CheckKeys(node.entries, target.what, axes, diagnostics_);
  for (size_t i = 0; i < axes.size(); ++i) {
    if (const Node* axis = Find(node.entries, axes[i])) {
      ReadNumber(*axis, target, i);
    } else if (axes[i] != "z") {
      diagnostics_.Error(node.place, Concat(target.what, ": ", Quote(axes[i]), " is missing"));
    }
  }
}

void ValueReader::ReadNumber(const Node& node, const Target& target, size_t lane) const {
  if (!node.is_scalar()) {
    ReportShape(node, target.what, target.type.kind == TypeKind::kTimeSpan ? "a duration" : "a number",
                diagnostics_);
  } else if (const Result<Lane> parsed = ParseLane(target.type, node.text); parsed.ok()) {
    target.lanes[lane] = *parsed;
  } else {
    diagnostics_.Error(node.place, Concat(target.what, ": ", parsed.status().message()));
  }
}

void ValueReader::CheckLimits(const Node& node, const Target& target) const {
  const Status status = Check({.type = target.type, .options = target.limits}, target.lanes);
  if (!status.ok()) diagnostics_.Error(node.place, Concat(target.what, ": ", status.message()));
}

Status ValueReader::Check(const FieldInfo& field, std::span<const Lane> lanes) const {
  const auto exists = [&](std::string_view kind, uint64_t hash) {
    return prototypes_.IndexOfConcrete(kind, hash).has_value();
  };
  return CheckField(field, lanes, {dimensions_, exists});
}

}  // namespace tactus::content
