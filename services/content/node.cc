#include "services/content/node.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "services/content/limits.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

std::string ShapeOf(const Node& node) {
  if (node.is_scalar()) return Quote(node.text);
  if (node.is_list()) return Concat("a list of ", node.items.size());
  return node.is_map() ? "a map" : "an empty value";
}

}  // namespace

const Node* Find(const Entries& entries, std::string_view name) {
  const auto found = std::ranges::lower_bound(entries, name, std::less(), &Entry::name);
  return found != entries.end() && found->name() == name ? found->value : nullptr;
}

Entries Without(Entries entries, std::span<const std::string_view> names) {
  std::erase_if(entries, [&](const Entry& entry) { return absl::c_linear_search(names, entry.name()); });
  return entries;
}

bool NodeStore::Count(size_t values, Place place) {
  values_ += values;
  if (values_ <= kMaxValues) return true;
  diagnostics_.Stop(place, Concat("too many values once aliases are expanded; the limit is ", kMaxValues));
  return false;
}

void ReportShape(const Node& node, std::string_view what, std::string_view expected, Diagnostics& diagnostics,
                 Hint hint) {
  diagnostics.Error(node.place, Concat(what, ": must be ", expected, ", not ", ShapeOf(node)), hint);
}

std::span<const Node* const> ItemsOf(const Node* node, std::string_view what, Diagnostics& diagnostics) {
  if (node == nullptr) return {};
  if (!node->is_list() && !node->is_null()) ReportShape(*node, what, "a list", diagnostics);
  return node->items;
}

std::vector<const Node*> NamesIn(const Node* node, std::string_view what, Diagnostics& diagnostics) {
  if (node != nullptr && node->is_scalar()) return {node};
  std::vector<const Node*> names;
  for (const Node* item : ItemsOf(node, what, diagnostics)) {
    if (item->is_scalar()) {
      names.push_back(item);
    } else {
      ReportShape(*item, what, "a name", diagnostics);
    }
  }
  return names;
}

const Node* TypeKeyOf(const Node& node, std::string_view what, Diagnostics& diagnostics) {
  const Node* type = Find(node.entries, "type");
  if (!node.is_map()) {
    ReportShape(node, what, "a map with a 'type'", diagnostics);
  } else if (type == nullptr) {
    diagnostics.Error(node.place, Concat(what, ": 'type' is missing"));
  } else if (!type->is_scalar()) {
    ReportShape(*type, "type", "a name", diagnostics);
  } else {
    return type;
  }
  return nullptr;
}

std::string_view TextIn(const Node& node, std::string_view what, size_t max_bytes, Diagnostics& diagnostics) {
  if (node.is_list() || node.is_map()) ReportShape(node, what, "text", diagnostics);
  if (node.text.size() <= max_bytes) return node.text;
  diagnostics.Error(node.place,
                    Concat(what, ": must be at most ", max_bytes, " bytes, not ", node.text.size()));
  return "";
}

bool ReadBool(const Node& node, std::string_view what, Diagnostics& diagnostics) {
  const std::string word = absl::AsciiStrToLower(node.text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") ReportShape(node, what, "true or false", diagnostics);
  return false;
}

void CheckKeys(const Entries& entries, std::string_view what, std::span<const std::string_view> known,
               Diagnostics& diagnostics) {
  for (const Entry& entry : entries) {
    if (absl::c_linear_search(known, entry.name())) continue;
    diagnostics.Error(entry.key->place, Concat(what, ": unknown field ", Quote(entry.name())),
                      {entry.name(), known});
  }
}

}  // namespace tactus::content
