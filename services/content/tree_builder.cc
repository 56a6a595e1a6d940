#include "services/content/tree_builder.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "services/content/limits.h"
#include "sim/base/text.h"

namespace tactus::content {

const Node& TreeBuilder::Add(const Node& node) {
  Node& kept = store_.Add(node);
  kept.text = store_.Keep(node.text);
  kept.height = node.is_list() || node.is_map() ? 1 : 0;
  kept.weight = static_cast<uint32_t>(1 + node.text.size() / kTextBytesPerValue);
  CheckLimits(kept, node.place);
  if (ValidTextLength(node.text) != node.text.size())
    Refuse(node.place, Quote(node.text) + " has an escape that text cannot hold");
  // A browser or an editor that read the file in the wrong encoding has left this mark.
  if (absl::StrContains(node.text, "\ufffd"))
    diagnostics_.Doubt(node.place,
                       Quote(node.text) + " has lost a character; retype it, and save the file as UTF-8");
  if (kept.height == 0) {
    Attach(kept);
  } else {
    open_.push_back({&kept, children_.size()});
  }
  return kept;
}

void TreeBuilder::Close() {
  const auto [node, first_child] = open_.back();
  open_.pop_back();
  const auto children = std::span(children_).subspan(first_child);
  if (node->is_map()) {
    node->entries = store_.Keep<Entry>(PairUp(children));
  } else {
    node->items = store_.Keep<const Node*>(children);
  }
  children_.resize(first_child);
  Attach(*node);
}

void TreeBuilder::Repeat(const Node& node, Place place) {
  CheckLimits(node, place);
  Attach(node);
}

void TreeBuilder::Refuse(Place place, std::string cause) {
  diagnostics_.Error(place, std::move(cause));
  refused_ = true;
}

bool TreeBuilder::IsOpen(const Node& node) const {
  return std::ranges::count(open_, &node, &OpenNode::node) != 0;
}

const Node* TreeBuilder::pending_key() const {
  const bool in_map = !open_.empty() && open_.back().node->is_map();
  return in_map && (children_.size() - open_.back().first_child) % 2 == 1 ? children_.back() : nullptr;
}

std::optional<std::vector<const Node*>> TreeBuilder::Finish() && {
  if (refused_ || diagnostics_.stopped()) return std::nullopt;
  std::erase_if(children_, [](const Node* root) { return root->is_null(); });
  return std::move(children_);
}

void TreeBuilder::CheckLimits(const Node& node, Place place) {
  if (open_.size() + node.height > kMaxNesting)
    diagnostics_.Stop(place, Concat("lists and maps nest too deep; the limit is ", kMaxNesting));
  store_.Count(node.weight, place);
}

void TreeBuilder::Attach(const Node& node) {
  children_.push_back(&node);
  if (open_.empty()) return;
  Node& parent = *open_.back().node;
  parent.weight += node.weight;
  parent.height = std::max<uint8_t>(parent.height, node.height + 1);
  parent.has_edits |= node.has_edits;
}

Entries TreeBuilder::PairUp(std::span<const Node* const> children) {
  Entries entries;
  entries.reserve(children.size() / 2);
  Entries merged;
  for (size_t i = 0; i + 1 < children.size(); i += 2) {
    if (!children[i]->is_scalar()) {
      diagnostics_.Doubt(children[i]->place, "a key cannot be a list or a map");
    } else if (children[i]->text == "<<") {
      AppendMerged(*children[i + 1], merged);
    } else {
      entries.push_back({children[i], children[i + 1]});
    }
  }
  std::ranges::stable_sort(entries, std::less(), &Entry::name);
  for (size_t i = 1; i < entries.size(); ++i) {
    if (entries[i - 1].name() != entries[i].name()) continue;
    diagnostics_.Error(entries[i].key->place, "duplicate key " + Quote(entries[i].name()),
                       {.first = entries[i - 1].key->place});
  }
  if (!merged.empty()) {
    entries.insert(entries.end(), merged.begin(), merged.end());
    std::ranges::stable_sort(entries, std::less(), &Entry::name);
  }
  entries.erase(std::ranges::unique(entries, std::equal_to(), &Entry::name).begin(), entries.end());
  return entries;
}

void TreeBuilder::AppendMerged(const Node& source, Entries& entries) {
  const Node* const lone = &source;
  for (const Node* map : source.is_list() ? source.items : std::span(&lone, 1)) {
    if (!map->is_map()) ReportShape(*map, "<<", "a map or a list of maps", diagnostics_);
    entries.insert(entries.end(), map->entries.begin(), map->entries.end());
  }
}

}  // namespace tactus::content
