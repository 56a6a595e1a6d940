#include "services/content/variants.h"

#include <cstddef>
#include <span>

#include "sim/base/text.h"

namespace tactus::content {
namespace {

std::span<const Node* const> ChoicesOf(const Node& node) {
  const Node* list = Find(node.entries, "values");
  if (list == nullptr) list = Find(node.entries, "sequences");
  if (node.tag != Node::Tag::kCreateVariants || list == nullptr) return {};
  return list->items;
}

const Node* Choose(const Node& node, size_t index, NodeStore& store, Diagnostics& diagnostics) {
  if (const auto choices = ChoicesOf(node); !choices.empty()) {
    if (index < choices.size()) return choices[index];
    diagnostics.Doubt(node.place,
                      Concat("there are more ids than the ", choices.size(), " variants given here"));
    return choices.back();
  }
  if (node.height == 0) return &node;
  const std::span<const Node*> items = store.Keep(node.items);
  for (const Node*& item : items) item = Choose(*item, index, store, diagnostics);
  const std::span<Entry> entries = store.Keep(node.entries);
  for (Entry& entry : entries) entry.value = Choose(*entry.value, index, store, diagnostics);
  Node& copy = store.Add(node);
  copy.items = items;
  copy.entries = entries;
  return &copy;
}

}  // namespace

std::vector<const Node*> ExpandVariants(const Node& prototype, NodeStore& store, Diagnostics& diagnostics) {
  const Node* id = Find(prototype.entries, "id");
  const size_t count = id == nullptr ? 0 : ChoicesOf(*id).size();
  if (count == 0) return {&prototype};
  std::vector<const Node*> variants;
  for (size_t i = 0; i < count && store.Count(prototype.weight, id->place); ++i) {
    variants.push_back(Choose(prototype, i, store, diagnostics));
  }
  return variants;
}

}  // namespace tactus::content
