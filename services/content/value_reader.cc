#include "services/content/value_reader.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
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

Result<Lane> ParseLane(const TypeInfo& type, const Node& node) {
  const std::string_view text = node.text;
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
  if (node.may_be_rounded) return InvalidArgument("a whole number of 2^53 or more must be given as text");
  return type.kind == TypeKind::kUnsigned && type.size == 64 ? ToLane(ParseUnsigned(text))
                                                             : ToLane(ParseInteger(text));
}

// Whether a map has any key that a value of this type can have.
bool HasKeyOf(const TypeInfo& type, const Node& map) {
  if (type.kind == TypeKind::kOptional) return HasKeyOf(*type.element, map);
  const auto has = [&](std::string_view key) { return Find(map.entries, key) != nullptr; };
  if (type.kind == TypeKind::kVec2 || type.kind == TypeKind::kVec3) return std::ranges::any_of(kAxes, has);
  return std::ranges::any_of(type.fields, has, &FieldInfo::name) ||
         (type.fields.size() == 1 && HasKeyOf(type.fields[0].type, map));
}

// A record that has one field may be written as just that field's value.
bool IsBareField(const TypeInfo& record, const Node& node) {
  if (record.fields.size() != 1) return false;
  const FieldInfo& field = record.fields[0];
  return !node.is_map() || (Find(node.entries, field.name) == nullptr && HasKeyOf(field.type, node));
}

}  // namespace

uint64_t ValueReader::ReadFields(const TypeInfo& record, std::span<const Entry> entries,
                                 std::span<Lane> lanes, std::string_view what,
                                 std::span<const std::string_view> other_keys) {
  what_ = what;
  return ReadEntries(record, entries, lanes, other_keys);
}

void ValueReader::ReadItems(const TypeInfo& item, std::span<const Node* const> items, std::span<Lane> lanes,
                            std::string_view what) {
  what_ = what;
  ReadEach(items, {item, FieldOptions(), lanes}, origin_.is_call());
}

void ValueReader::CheckOmitted(const TypeInfo& record, uint64_t given, std::span<const Lane> lanes,
                               std::string_view what, Place place) const {
  for (size_t i = 0; i < record.fields.size(); ++i) {
    if ((given >> i & 1) != 0) continue;
    const FieldInfo& field = record.fields[i];
    const bool names_nothing = field.type.kind == TypeKind::kProtoId && field.In(lanes)[0] == 0;
    if (field.options.required || names_nothing) {
      diagnostics_.Error(place, Concat(what, ": ", Quote(field.name), " is missing"));
    } else if (const Status status = origin_.CheckLimits(field.type, field.options, field.In(lanes));
               !status.ok() && !diagnostics_.missing_prototypes()) {
      diagnostics_.Error(place, Concat(what, ": give ", Quote(field.name),
                                       ", as its default is refused: ", status.message()));
    }
  }
}

void ValueReader::Read(const Node& node, const Target& target) {
  if (diagnostics_.stopped()) return;
  const size_t faults = diagnostics_.fault_count();
  switch (target.type.kind) {
    case TypeKind::kRecord:
      ReadRecord(node, target);
      return;
    case TypeKind::kList:
      ReadContainer(ItemsOf(&node, what_, diagnostics_, target.type.size), target);
      return;
    case TypeKind::kOptional:
      ReadContainer(std::span<const Node* const>(std::array{&node}).first(node.is_null() ? 0 : 1), target);
      return;
    case TypeKind::kBool:
      target.lanes[0] = ReadBool(node, what_, diagnostics_) ? 1 : 0;
      return;
    case TypeKind::kEnum:
      ReadEnum(node, target);
      return;
    case TypeKind::kProtoId:
      ReadProtoId(node, target);
      return;
    case TypeKind::kText:
      PackText(TextIn(node, what_, target.type.size, diagnostics_), target.lanes);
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
  if (diagnostics_.fault_count() == faults)
    Report(node, origin_.CheckLimits(target.type, target.limits, target.lanes));
}

void ValueReader::ReadRecord(const Node& node, const Target& target) {
  const TypeInfo& record = target.type;
  // What a call leaves out of a record takes the record's own defaults. A file keeps the default of the field
  // that holds the record. Both are released behaviour, and they differ only if a game gives that field one.
  if (origin_.is_call()) std::ranges::copy(record.defaults, target.lanes.begin());
  if (IsBareField(record, node)) {
    Read(node, {record.fields[0].type, record.fields[0].options, target.lanes});
  } else if (node.is_map()) {
    const uint64_t given = ReadEntries(record, node.entries, target.lanes, {});
    CheckOmitted(record, given, target.lanes, what_, node.place);
  } else {
    const auto append_name = [](std::string* out, const FieldInfo& field) { out->append(field.name); };
    ReportShape(node, what_, Concat("a map {", absl::StrJoin(record.fields, ", ", append_name), "}"),
                diagnostics_);
  }
}

uint64_t ValueReader::ReadEntries(const TypeInfo& record, std::span<const Entry> entries,
                                  std::span<Lane> lanes, std::span<const std::string_view> other_keys) {
  const size_t what_size = what_.size();
  uint64_t given = 0;
  bool has_unknown_key = false;
  for (const Entry& entry : entries) {
    const FieldInfo* const field = record.FindField(entry.name());
    if (field == nullptr) {
      has_unknown_key |= !absl::c_linear_search(other_keys, entry.name());
      continue;
    }
    given |= uint64_t{1} << (field - record.fields.data());
    what_.append(origin_.is_call() ? ": " : ".").append(field->name);
    Read(*entry.value, {field->type, field->options, field->In(lanes)});
    what_.resize(what_size);
  }
  if (!has_unknown_key) return given;
  std::vector<std::string_view> known(other_keys.begin(), other_keys.end());
  for (const FieldInfo& field : record.fields) known.push_back(field.name);
  CheckKeys(entries, what_, known, diagnostics_);
  return Patch::kAllFields;
}

void ValueReader::ReadContainer(std::span<const Node* const> items, const Target& target) {
  std::ranges::fill(target.lanes, 0);
  target.lanes[0] = static_cast<Lane>(items.size());
  ReadEach(items, {*target.type.element, target.limits, target.lanes.subspan(1)},
           origin_.is_call() && target.type.kind == TypeKind::kList);
}

// `all` has the type of one item, and the lanes of them all.
void ValueReader::ReadEach(std::span<const Node* const> items, const Target& all, bool numbered) {
  const size_t what_size = what_.size();
  for (size_t i = 0; i < items.size(); ++i) {
    const std::span<Lane> lanes = all.lanes.subspan(i * all.type.lane_count, all.type.lane_count);
    std::ranges::copy(all.type.defaults, lanes.begin());
    if (numbered) absl::StrAppend(&what_, ": item ", i + 1);
    Read(*items[i], {all.type, all.limits, lanes});
    what_.resize(what_size);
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
  ReportShape(node, what_, "one of " + absl::StrJoin(names, ", "), diagnostics_, {node.text, candidates});
}

void ValueReader::ReadProtoId(const Node& node, const Target& target) const {
  if (!node.is_scalar()) {
    ReportShape(node, what_, "the id of a prototype", diagnostics_);
    return;
  }
  origin_.CheckId(target.type.name, node, what_);
  target.lanes[0] = static_cast<Lane>(NameHash(node.text));
}

void ValueReader::ReadVector(const Node& node, const Target& target) const {
  std::ranges::fill(target.lanes, 0);
  if (node.is_map()) {
    ReadAxes(node, target);
    return;
  }
  const size_t count = node.is_list() ? node.items.size() : std::ranges::count(node.text, ',') + 1;
  if (count < 2 || count > target.lanes.size()) {
    ReportShape(node, what_, target.lanes.size() == 2 ? "[x, y]" : "[x, y] or [x, y, z]", diagnostics_);
  } else if (node.is_list()) {
    for (size_t i = 0; i < count; ++i) ReadNumber(*node.items[i], target, i);
  } else {
    size_t axis = 0;
    for (const std::string_view piece : absl::StrSplit(node.text, ','))
      ReadNumber({.kind = Node::Kind::kScalar, .place = node.place, .text = piece}, target, axis++);
  }
}

void ValueReader::ReadAxes(const Node& node, const Target& target) const {
  const auto axes = std::span(kAxes).first(target.lanes.size());
  const bool keys_are_known = CheckKeys(node.entries, what_, axes, diagnostics_);
  for (size_t i = 0; i < axes.size(); ++i) {
    if (const Node* axis = Find(node.entries, axes[i])) {
      ReadNumber(*axis, target, i);
    } else if (axes[i] != "z" && keys_are_known) {
      diagnostics_.Error(node.place, Concat(what_, ": ", Quote(axes[i]), " is missing"));
    }
  }
}

void ValueReader::ReadNumber(const Node& node, const Target& target, size_t lane) const {
  if (!node.is_scalar()) {
    ReportShape(node, what_, target.type.kind == TypeKind::kTimeSpan ? "a duration" : "a number",
                diagnostics_);
  } else if (const Result<Lane> parsed = ParseLane(target.type, node); parsed.ok()) {
    target.lanes[lane] = *parsed;
  } else {
    Report(node, parsed.status());
  }
}

void ValueReader::Report(const Node& node, const Status& status) const {
  if (!status.ok()) diagnostics_.Error(node.place, Concat(what_, ": ", status.message()));
}

}  // namespace tactus::content
