#include "services/content/prototype_json.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "sim/base/function_ref.h"
#include "sim/base/text.h"
#include "sim/ecs/schema/codec.h"
#include "sim/math/text.h"

namespace tactus::content {
namespace {

// Keys, each with the JSON of its value.
using Members = std::vector<std::pair<std::string_view, std::string>>;

std::string String(std::string_view text) { return nlohmann::json(text).dump(); }

std::string Array(const std::vector<std::string>& items) {
  return Concat("[", absl::StrJoin(items, ", "), "]");
}

// At a depth above 0, each member has a line of its own, indented to that depth.
std::string Object(Members members, size_t depth = 0) {
  if (members.empty()) return "{}";
  std::ranges::sort(members);
  const auto line_at = [&](size_t indent) { return depth == 0 ? "" : "\n" + std::string(2 * indent, ' '); };
  const auto append = [](std::string* out, const auto& member) {
    out->append(Concat(String(member.first), ": ", member.second));
  };
  return Concat("{", line_at(depth), absl::StrJoin(members, depth == 0 ? ", " : "," + line_at(depth), append),
                line_at(depth - 1), "}");
}

std::string Listing(std::span<const Prototype> prototypes, FunctionRef<Members(size_t index)> components_of) {
  Members entities;
  for (size_t i = 0; i < prototypes.size(); ++i) {
    if (prototypes[i].is_entity()) entities.emplace_back(prototypes[i].id, Object(components_of(i), 2));
  }
  return Object(std::move(entities), 1) + "\n";
}

std::string NodeJson(const Node& node);

std::string EntriesJson(std::span<const Entry> entries) {
  Members members;
  for (const Entry& entry : entries) members.emplace_back(entry.name(), NodeJson(*entry.value));
  return Object(std::move(members));
}

std::string NodeJson(const Node& node) {
  if (node.is_map()) return EntriesJson(node.entries);
  if (!node.is_list()) return node.is_null() ? "null" : String(node.text);
  std::vector<std::string> items;
  items.reserve(node.items.size());
  for (const Node* item : node.items) items.push_back(NodeJson(*item));
  return Array(items);
}

// As in the API, a number is text once a double could not tell it from its neighbours.
std::string Number(std::integral auto raw, const std::string& digits) {
  return std::abs(static_cast<double>(raw)) < 0x1p53 ? digits : String(digits);
}

class LanePrinter {
 public:
  explicit LanePrinter(const Content& content) : content_(content) {}

  std::string Component(const Patch& patch) const {
    Members members;
    if (!patch.type->is_buffer()) {
      members = Fields(*patch.type, patch.lanes, patch.fields);
    } else if (patch.fields != 0) {
      members.emplace_back("items",
                           Items(*patch.type, patch.lanes, patch.lanes.size() / patch.type->lane_count));
    }
    if (patch.enabled) members.emplace_back("enabled", *patch.enabled ? "true" : "false");
    return Object(std::move(members));
  }

 private:
  Members Fields(const TypeInfo& record, std::span<const Lane> lanes, uint64_t chosen) const {
    Members members;
    for (size_t i = 0; i < record.fields.size(); ++i) {
      const FieldInfo& field = record.fields[i];
      if ((chosen >> i & 1) != 0) members.emplace_back(field.name, Value(field.type, field.In(lanes)));
    }
    return members;
  }

  std::string Items(const TypeInfo& type, std::span<const Lane> lanes, size_t count) const {
    std::vector<std::string> items;
    items.reserve(count);
    for (size_t i = 0; i < count; ++i)
      items.push_back(Value(type, lanes.subspan(i * type.lane_count, type.lane_count)));
    return Array(items);
  }

  std::string Value(const TypeInfo& type, std::span<const Lane> lanes) const {
    switch (type.kind) {
      case TypeKind::kBool:
        return lanes[0] != 0 ? "true" : "false";
      case TypeKind::kSigned:
        return Number(lanes[0], Concat(lanes[0]));
      case TypeKind::kUnsigned:
      case TypeKind::kEntity:
        return Number(static_cast<uint64_t>(lanes[0]), Concat(static_cast<uint64_t>(lanes[0])));
      case TypeKind::kEnum:
        return String(type.enum_names[lanes[0]]);
      case TypeKind::kFixed:
        return Number(lanes[0], ToString(Fixed::FromRaw(lanes[0])));
      case TypeKind::kVec2:
      case TypeKind::kVec3:
        return Items({.kind = TypeKind::kFixed, .lane_count = 1}, lanes, lanes.size());
      case TypeKind::kAngle:
        return ToString(Angle::FromRaw(static_cast<uint32_t>(lanes[0])));
      case TypeKind::kTimeSpan:
        return String(ToString(TimeSpan::FromRaw(lanes[0])));
      case TypeKind::kProtoId:
        return String(content_.IdOf(type.name, static_cast<uint64_t>(lanes[0])));
      case TypeKind::kText:
        return String(UnpackText(lanes));
      case TypeKind::kOptional:
        return lanes[0] != 0 ? Value(*type.element, lanes.subspan(1)) : "null";
      case TypeKind::kList:
        return Items(*type.element, lanes.subspan(1), static_cast<size_t>(lanes[0]));
      case TypeKind::kRecord:
        break;
    }
    return Object(Fields(type, lanes, Patch::kAllFields));
  }

  const Content& content_;
};

}  // namespace

std::string UncheckedJson(std::span<const Prototype> prototypes) {
  return Listing(prototypes, [&](size_t index) {
    Members members;
    for (const ComponentNode& component : prototypes[index].components) {
      members.emplace_back(component.name, EntriesJson(component.fields));
    }
    return members;
  });
}

std::string CheckedJson(std::span<const Prototype> prototypes, std::span<const ConvertedPrototype> converted,
                        const Content& content) {
  const LanePrinter printer(content);
  return Listing(prototypes, [&](size_t index) {
    Members members;
    for (const Patch& patch : converted[index].records)
      members.emplace_back(content.game().NameOf(*patch.type), printer.Component(patch));
    return members;
  });
}

}  // namespace tactus::content
