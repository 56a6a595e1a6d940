#include "services/content/tree_builder.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "services/content/encoding.h"
#include "services/content/limits.h"
#include "sim/base/text.h"
#include "yaml-cpp/exceptions.h"

namespace tactus::content {
namespace {

// What yaml-cpp gives nodes that have no tag.
const char* const kPlainTag = "?";
constexpr std::string_view kQuotedTag = "!";

// A field's type says how to read it, so these tags add nothing. Another, such as !include, would mean
// something.
bool IsHarmless(std::string_view tag) {
  constexpr std::array<std::string_view, 8> kCore = {"str",  "int", "float", "bool",
                                                     "null", "seq", "map",   "merge"};
  if (absl::ConsumePrefix(&tag, "tag:yaml.org,2002:")) return absl::c_linear_search(kCore, tag);
  return tag == kPlainTag || tag == kQuotedTag || tag.starts_with("!type:");
}

std::string_view NullSpellingAt(std::string_view text) {
  for (const std::string_view spelling : {"null", "Null", "NULL", "~"}) {
    if (text.starts_with(spelling)) return spelling;
  }
  return "";
}

// yaml-cpp gives the escapes \_ and \N as one byte of Latin-1.
std::string RepairEscapes(std::string_view text) {
  std::string repaired;
  for (size_t valid = ValidTextLength(text); valid < text.size(); valid = ValidTextLength(text)) {
    repaired.append(text.substr(0, valid));
    if (text[valid] == '\xa0' || text[valid] == '\x85') repaired += '\xc2';
    repaired += text[valid];
    text.remove_prefix(valid + 1);
  }
  return repaired.append(text);
}

void SortKeepingFirst(Entries& entries) {
  std::ranges::stable_sort(entries, std::less(), &Entry::name);
  entries.erase(std::ranges::unique(entries, std::equal_to(), &Entry::name).begin(), entries.end());
}

}  // namespace

std::optional<Place> TreeBuilder::OpenBracket() const {
  return !open_.empty() && open_.back().bracketed ? std::optional(open_.back().node->place) : std::nullopt;
}

void TreeBuilder::OnDocumentStart(const YAML::Mark& mark) {
  // At a stray comma, yaml-cpp starts empty documents for ever.
  if (mark.pos == document_start_) throw YAML::ParserException(mark, "unexpected character");
  document_start_ = mark.pos;
  anchors_.clear();
}

void TreeBuilder::OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) {
  if (ExpectsKey()) {
    const std::string_view text = diagnostics_.TextOf(last_place_);
    const std::string_view rest = text.substr(std::min<size_t>(mark.pos, text.size()));
    Attach(Make(Node::Kind::kScalar, mark, kPlainTag, std::string(NullSpellingAt(rest))), anchor);
    return;
  }
  // The mark of an empty value is that of whatever follows it, which may be lines away.
  const Place previous = last_place_;
  Node& node = Make(Node::Kind::kNull, mark, kPlainTag);
  if (!open_.empty() && open_.back().node->is_map()) node.place = previous;
  Attach(node, anchor);
}

void TreeBuilder::OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) {
  const Node* node = anchor < anchors_.size() ? anchors_[anchor] : nullptr;
  if (node == nullptr) throw YAML::ParserException(mark, "an alias cannot be inside the value that it names");
  Advance(mark, node->weight, node->height);
  Attach(*node, YAML::NullAnchor);
}

void TreeBuilder::OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                           const std::string& value) {
  if (tag == "tag:yaml.org,2002:null") {
    OnNull(mark, anchor);
    return;
  }
  // yaml-cpp leaves tabs on the end of a plain scalar.
  const std::string_view trimmed = tag == kPlainTag ? absl::StripTrailingAsciiWhitespace(value) : value;
  const Node& node = Make(Node::Kind::kScalar, mark, tag, RepairEscapes(trimmed));
  const std::string_view text = node.text;
  if (ValidTextLength(text) != text.size()) {
    diagnostics_.Error(node.place, Quote(text) + " has an escape that text cannot hold");
  } else if (text.find(kReplacementCharacter) != std::string_view::npos) {
    diagnostics_.Doubt(node.place, Quote(text) + " is not valid text; save the file as UTF-8");
  }
  Attach(node, anchor);
}

void TreeBuilder::OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                                  YAML::EmitterStyle::value style) {
  open_.push_back({&Make(Node::Kind::kList, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
}

void TreeBuilder::OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                             YAML::EmitterStyle::value style) {
  open_.push_back({&Make(Node::Kind::kMap, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
}

void TreeBuilder::Advance(const YAML::Mark& mark, size_t values, size_t height) {
  last_place_.offset = static_cast<uint32_t>(mark.pos);
  if (open_.size() + height > kMaxNesting) {
    throw YAML::ParserException(mark, Concat("lists and maps nest too deep; the limit is ", kMaxNesting));
  }
  if (!store_.Count(values, last_place_) || diagnostics_.stopped())
    throw YAML::ParserException(mark, "stopped");
}

Node& TreeBuilder::Make(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, std::string text) {
  Node node{.kind = kind, .lists_variants = tag == "!type:CreateVariants", .text = std::move(text)};
  node.height = node.is_list() || node.is_map() ? 1 : 0;
  node.weight = static_cast<uint32_t>(1 + node.text.size() / kTextBytesPerValue);
  // A %TAG line can make every tag long.
  Advance(mark, node.weight + tag.size() / kTextBytesPerValue, node.height);
  node.place = last_place_;
  if (diagnostics_.checks_fully() && !IsHarmless(tag))
    diagnostics_.Error(node.place, "unknown tag " + Quote(tag));
  return store_.Add(std::move(node));
}

void TreeBuilder::Close() {
  const OpenNode closed = open_.back();
  open_.pop_back();
  if (closed.node->is_map()) PairUp(*closed.node);
  Attach(*closed.node, closed.anchor);
}

void TreeBuilder::Attach(const Node& node, YAML::anchor_t anchor) {
  if (anchor != YAML::NullAnchor) {
    anchors_.resize(std::max(anchors_.size(), anchor + 1));
    anchors_[anchor] = &node;
  }
  if (open_.empty()) {
    if (!node.is_null()) documents_.push_back(&node);
    return;
  }
  Node& parent = *open_.back().node;
  parent.items.push_back(&node);
  parent.weight += node.weight;
  parent.height = std::max<uint8_t>(parent.height, node.height + 1);
}

void TreeBuilder::PairUp(Node& map) {
  const std::vector<const Node*> items = std::exchange(map.items, {});
  Entries merged;
  for (size_t i = 0; i + 1 < items.size(); i += 2) {
    if (!items[i]->is_scalar()) {
      diagnostics_.Doubt(items[i]->place, "a key cannot be a list or a map");
    } else if (items[i]->text == "<<") {
      AppendMerged(*items[i + 1], merged);
    } else {
      map.entries.push_back({items[i], items[i + 1]});
    }
  }
  std::ranges::stable_sort(map.entries, std::less(), &Entry::name);
  for (size_t i = 1; i < map.entries.size(); ++i) {
    const Entry& earlier = map.entries[i - 1];
    if (earlier.name() != map.entries[i].name()) continue;
    diagnostics_.Error(map.entries[i].key->place, "duplicate key " + Quote(earlier.name()),
                       {.first = earlier.key->place});
  }
  map.entries.insert(map.entries.end(), merged.begin(), merged.end());
  SortKeepingFirst(map.entries);
}

void TreeBuilder::AppendMerged(const Node& source, Entries& entries) {
  for (const Node* map : source.is_list() ? source.items : std::vector{&source}) {
    if (!map->is_map()) ReportShape(*map, "<<", "a map or a list of maps", diagnostics_);
    entries.insert(entries.end(), map->entries.begin(), map->entries.end());
  }
}

bool TreeBuilder::ExpectsKey() const {
  return !open_.empty() && open_.back().node->is_map() && open_.back().node->items.size() % 2 == 0;
}

}  // namespace tactus::content
