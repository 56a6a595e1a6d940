#include "services/content/partials.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "sim/base/function_ref.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

using Tag = Node::Tag;

// The text under a key, or "".
std::string_view TextAt(const Node& map, std::string_view key) {
  const Node* const value = Find(map.entries, key);
  return value == nullptr ? "" : value->text;
}

bool IsTagged(const Entry& entry, Tag tag) { return entry.key->tag == tag || entry.value->tag == tag; }

// Whether the tag is on a component or a prototype itself, or on either side of its `type:`.
bool IsTaggedWhole(const Node& map, Tag tag) {
  const auto type = std::ranges::find(map.entries, "type", &Entry::name);
  return map.tag == tag || (type != map.entries.end() && IsTagged(*type, tag));
}

bool IsEmpty(const Node& node) {
  return node.is_blank || (node.height > 0 && node.items.empty() && node.entries.empty());
}

bool AreEqual(const Node* a, const Node* b) {
  const auto same_entry = [](Entry x, Entry y) { return x.name() == y.name() && AreEqual(x.value, y.value); };
  return a->kind == b->kind && a->text == b->text && std::ranges::equal(a->items, b->items, AreEqual) &&
         std::ranges::equal(a->entries, b->entries, same_entry);
}

// Looks through optionals, and through a record that is written as its only field. Null stays null.
const TypeInfo* TypeAsWritten(const TypeInfo* type, const Node& value) {
  if (type == nullptr) return nullptr;
  if (type->kind == TypeKind::kOptional) return TypeAsWritten(type->element.get(), value);
  return type->fields.size() == 1 && !value.is_map() ? TypeAsWritten(&type->fields[0].type, value) : type;
}

// In each method, `old` is null if there is no earlier value, and a type is null if the game does not know
// it.
class Merger {
 public:
  Merger(const Game& game, NodeStore& store, Diagnostics& diagnostics)
      : game_(game), store_(store), diagnostics_(diagnostics) {}

  const Node* MergePrototype(const Node* old, const Definition& partial) {
    return MergeMaps(old, *partial.node, [&](std::string_view key, const Node* value, const Node& change) {
      // Errors go on naming the first definition.
      if (key == "id" && value != nullptr) return value;
      const bool lists_components = partial.record == nullptr && key == "components" && change.is_list();
      return lists_components ? MergeComponents(value, change)
                              : MergeField(value, change, partial.record, key);
    });
  }

 private:
  using MergeValue = FunctionRef<const Node*(std::string_view key, const Node* old, const Node& change)>;

  // A vector is one value, as it is in Space Station 14, even if it is written as a list.
  static bool Combines(const Node* old, const Node& change, const TypeInfo* type) {
    type = TypeAsWritten(type, change);
    const bool is_vector =
        type != nullptr && (type->kind == TypeKind::kVec2 || type->kind == TypeKind::kVec3);
    return old != nullptr && old->kind == change.kind &&
           (change.is_map() || (change.is_list() && !is_vector));
  }

  const Node* Merge(const Node* old, const Node& change, const TypeInfo* type) {
    if (change.tag == Tag::kClear || !Combines(old, change, type)) old = nullptr;
    if (change.height == 0 || (old == nullptr && !change.has_edits)) return &change;
    type = TypeAsWritten(type, change);
    if (change.is_list()) return MergeLists(old, change, type == nullptr ? nullptr : type->element.get());
    return MergeMaps(old, change, [&](std::string_view key, const Node* value, const Node& field) {
      return MergeField(value, field, type, key);
    });
  }

  const Node* MergeField(const Node* old, const Node& change, const TypeInfo* record, std::string_view name) {
    const FieldInfo* const field = record == nullptr ? nullptr : record->FindField(name);
    return Merge(old, change, field == nullptr ? nullptr : &field->type);
  }

  const Node* MergeMaps(const Node* old, const Node& change, MergeValue merge_value) {
    absl::btree_map<std::string_view, Entry> merged;
    for (const Entry& entry : old == nullptr ? std::span<const Entry>() : old->entries)
      merged[entry.name()] = entry;
    for (const Entry& entry : change.entries) {
      const Node* const value = old == nullptr ? nullptr : Find(old->entries, entry.name());
      const bool clears = IsTagged(entry, Tag::kClear);
      if (IsTagged(entry, Tag::kRemove)) {
        if (IsEmpty(*entry.value) || (value != nullptr && AreEqual(value, entry.value)))
          merged.erase(entry.name());
      } else if (!entry.value->is_blank) {
        merged[entry.name()] = {entry.key, merge_value(entry.name(), clears ? nullptr : value, *entry.value)};
      } else if (clears && value != nullptr && value->height > 0) {
        merged[entry.name()].value =
            &store_.Add({.kind = value->kind, .height = 1, .place = entry.value->place});
      }
    }
    Entries entries;
    for (const auto& [name, entry] : merged) entries.push_back(entry);
    Node& node = Join(old, change);
    node.entries = store_.Keep<Entry>(entries);
    return &node;
  }

  const Node* MergeLists(const Node* old, const Node& change, const TypeInfo* element) {
    std::vector<const Node*> items = ItemsIn(old);
    // A list or a map merges with the one at its own index. That comes first, before any item moves.
    std::vector<const Node*> others;
    for (size_t i = 0; i < change.items.size(); ++i) {
      const Node& item = *change.items[i];
      const bool moves = item.tag == Tag::kRemove || item.tag == Tag::kIndex;
      if (!moves && i < items.size() && Combines(items[i], item, element)) {
        items[i] = Merge(items[i], item, element);
        if (item.has_edits && IsEmpty(*items[i])) items[i] = nullptr;
      } else {
        others.push_back(&item);
      }
    }
    std::erase(items, nullptr);
    for (const Node* item : others) {
      // Removing and inserting cost a pass over the list.
      if (item->has_edits && !store_.Count(items.size(), item->place)) break;
      Apply(*item, element, items);
    }
    Node& node = Join(old, change);
    node.items = store_.Keep<const Node*>(items);
    return &node;
  }

  void Apply(const Node& item, const TypeInfo* element, std::vector<const Node*>& items) {
    if (item.tag == Tag::kRemove) {
      const auto found =
          std::ranges::find_if(items, [&](const Node* other) { return AreEqual(other, &item); });
      if (found != items.end()) items.erase(found);
      return;
    }
    const Node* const added = Merge(nullptr, item, element);
    // An item that only removes keys has nothing to add.
    if (!IsEmpty(item) && IsEmpty(*added)) return;
    const auto size = std::ssize(items);
    const auto index = item.tag != Tag::kIndex ? size : item.index < 0 ? size + item.index : item.index;
    items.insert(items.begin() + std::clamp<ptrdiff_t>(index, 0, size), added);
  }

  // Components are matched by type, wherever they stand in their lists.
  const Node* MergeComponents(const Node* old, const Node& change) {
    const auto name_of = [&](const Node* component) {
      return CanonicalName(game_, TextAt(*component, "type"));
    };
    std::vector<const Node*> components = ItemsIn(old);
    for (const Node* component : change.items) {
      if (!store_.Count(components.size(), component->place)) break;
      const std::string_view name = name_of(component);
      const auto found = std::ranges::find(components, name, name_of);
      if (name.empty()) {
        // ReadComponentList reports it.
        components.push_back(component);
      } else if (!IsTaggedWhole(*component, Tag::kRemove)) {
        const bool is_new = found == components.end();
        const Node* const merged = MergeComponent(
            is_new || IsTaggedWhole(*component, Tag::kClear) ? nullptr : *found, *component, name);
        (is_new ? components.emplace_back() : *found) = merged;
      } else if (found != components.end()) {
        components.erase(found);
      } else {
        diagnostics_.Warn(component->place,
                          Concat("the prototype itself lists no ", Quote(name), " to remove"));
      }
    }
    Node& node = Join(old, change);
    node.items = store_.Keep<const Node*>(components);
    return &node;
  }

  const Node* MergeComponent(const Node* old, const Node& change, std::string_view name) {
    const RecordType* const type = game_.FindType(name);
    return MergeMaps(old, change, [&](std::string_view key, const Node* value, const Node& field) {
      const bool lists_items = type != nullptr && type->is_buffer() && field.is_list();
      return lists_items ? MergeLists(value, field, type) : MergeField(value, field, type, key);
    });
  }

  static std::vector<const Node*> ItemsIn(const Node* list) {
    return list == nullptr ? std::vector<const Node*>() : std::vector(list->items.begin(), list->items.end());
  }

  // An empty list or map, whose weight and height are enough for all that the two hold.
  Node& Join(const Node* old, const Node& change) {
    Node node{.kind = change.kind, .height = change.height, .weight = change.weight, .place = change.place};
    if (old != nullptr) {
      node.height = std::max(node.height, old->height);
      node.weight += old->weight;
      store_.Count(old->items.size() + old->entries.size(), change.place);
    }
    return store_.Add(node);
  }

  const Game& game_;
  NodeStore& store_;
  Diagnostics& diagnostics_;
};

}  // namespace

std::vector<Definition> MergePartials(std::span<const Definition> definitions, const Game& game,
                                      NodeStore& store, Diagnostics& diagnostics) {
  std::vector<Definition> merged;
  absl::flat_hash_map<std::pair<const RecordType*, std::string_view>, size_t> indexes;
  for (const Definition& definition : definitions) {
    if (definition.node->has_edits) continue;
    indexes.try_emplace({definition.record, TextAt(*definition.node, "id")}, merged.size());
    merged.push_back(definition);
  }
  Merger merger(game, store, diagnostics);
  for (const Definition& partial : definitions) {
    if (!partial.node->has_edits || diagnostics.stopped()) continue;
    const Node& node = *partial.node;
    const std::string_view id = TextAt(node, "id");
    const auto found = indexes.find({partial.record, id});
    if (IsTaggedWhole(node, Tag::kRemove) || IsTaggedWhole(node, Tag::kClear)) {
      diagnostics.Doubt(node.place, "a whole prototype cannot be removed or cleared; make it abstract");
    } else if (found != indexes.end()) {
      merged[found->second].node = merger.MergePrototype(merged[found->second].node, partial);
    } else if (IsTaggedWhole(node, Tag::kPartialOnly) && !id.empty()) {
      diagnostics.Warn(node.place, Concat("skipped, as there is no prototype ", Quote(id), " to change"));
    } else {
      if (!id.empty() && !diagnostics.missing_prototypes())
        diagnostics.Doubt(
            node.place,
            Concat("!Remove, !Clear and !Index change an existing prototype, but there is no other ",
                   Quote(id)));
      indexes.try_emplace({partial.record, id}, merged.size());
      merged.push_back({merger.MergePrototype(nullptr, partial), partial.record});
    }
  }
  return merged;
}

}  // namespace tactus::content
