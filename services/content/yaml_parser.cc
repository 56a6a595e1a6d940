#include "services/content/yaml_parser.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/content/limits.h"
#include "sim/base/check.h"
#include "sim/base/text.h"
#include "yaml.h"

namespace tactus::content {
namespace {

// Empty for null.
std::string_view AsText(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// YAML allows tabs on a blank line and before a comment, but libyaml takes them for indentation.
std::string WithoutIdleTabs(std::string_view text) {
  std::string spaced(text);
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
    if (indent == line.size() || line[indent] == '#')
      spaced.replace(line.data() - text.data(), indent, indent, ' ');
  }
  return spaced;
}

// Sets what the tag means, or returns false if it is unknown. A field's type says how to read a value, so the
// standard tags and !type:Name add nothing. Space Station 14 takes its tags for partials in any case.
bool ApplyTag(std::string_view tag, Node& node) {
  constexpr std::array<std::string_view, 8> kStandard = {"str",  "int", "float", "bool",
                                                         "null", "seq", "map",   "merge"};
  if (absl::ConsumePrefix(&tag, "tag:yaml.org,2002:")) return absl::c_linear_search(kStandard, tag);
  if (tag == "!type:CreateVariants") node.tag = Node::Tag::kCreateVariants;
  if (tag == "!" || tag.starts_with("!type:")) return true;
  if (absl::EqualsIgnoreCase(tag, "!PartialOnly")) node.tag = Node::Tag::kPartialOnly;
  if (absl::EqualsIgnoreCase(tag, "!Remove")) node.tag = Node::Tag::kRemove;
  if (absl::EqualsIgnoreCase(tag, "!Clear")) node.tag = Node::Tag::kClear;
  if (absl::ConsumePrefix(&tag, "!Index:") && absl::SimpleAtoi(tag, &node.index))
    node.tag = Node::Tag::kIndex;
  node.has_edits = node.tag != Node::Tag::kNone;
  return node.has_edits;
}

// Passes libyaml's events on to a TreeBuilder.
class YamlParser {
 public:
  YamlParser(std::string_view text, Place start, TreeBuilder& builder, Diagnostics& diagnostics)
      : text_(WithoutIdleTabs(text)), start_(start), builder_(builder), diagnostics_(diagnostics) {}

  std::optional<SyntaxError> Parse() {
    yaml_parser_t parser;
    TACTUS_CHECK(yaml_parser_initialize(&parser) != 0, "there is memory for a YAML parser");
    const absl::Cleanup free_parser = [&] { yaml_parser_delete(&parser); };
    yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text_.data()), text_.size());
    for (yaml_event_t event; yaml_parser_parse(&parser, &event) != 0;) {
      const absl::Cleanup free_event = [&] { yaml_event_delete(&event); };
      if (diagnostics_.stopped() || event.type == YAML_STREAM_END_EVENT) return std::nullopt;
      Handle(event);
    }
    return Explain(parser);
  }

 private:
  void Handle(const yaml_event_t& event) {
    const Place place = ToPlace(event.start_mark);
    const auto& data = event.data;
    if (event.type == YAML_SCALAR_EVENT) {
      const std::string_view text(reinterpret_cast<const char*>(data.scalar.value), data.scalar.length);
      AddNode({.kind = Node::Kind::kScalar, .place = place, .text = text}, AsText(data.scalar.tag),
              AsText(data.scalar.anchor), data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
    } else if (event.type == YAML_SEQUENCE_START_EVENT) {
      AddNode({.kind = Node::Kind::kList, .place = place}, AsText(data.sequence_start.tag),
              AsText(data.sequence_start.anchor));
    } else if (event.type == YAML_MAPPING_START_EVENT) {
      AddNode({.kind = Node::Kind::kMap, .place = place}, AsText(data.mapping_start.tag),
              AsText(data.mapping_start.anchor));
    } else if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT) {
      builder_.Close();
    } else if (event.type == YAML_ALIAS_EVENT) {
      AddAlias(AsText(data.alias.anchor), place);
    } else if (event.type == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
    }
  }

  void AddAlias(std::string_view anchor, Place place) {
    const auto found = anchors_.find(anchor);
    if (found != anchors_.end() && !builder_.IsOpen(*found->second)) {
      builder_.Repeat(*found->second, place);
      return;
    }
    builder_.Refuse(place, found == anchors_.end() ? "this alias names no earlier anchor"
                                                   : "an alias cannot be inside the value that it names");
    builder_.Add({.kind = Node::Kind::kScalar, .place = place});
  }

  // `is_plain` is for a scalar that has no quotes.
  void AddNode(Node node, std::string_view tag, std::string_view anchor, bool is_plain = false) {
    // A %TAG line can make every tag long.
    builder_.Count(tag.size() / kTextBytesPerValue, node.place);
    const bool is_known = tag.empty() || ApplyTag(tag, node);
    if (!is_known && diagnostics_.checks_fully()) builder_.Refuse(node.place, "unknown tag " + Quote(tag));
    if (!is_known && !diagnostics_.checks_fully()) diagnostics_.Warn(node.place, "unknown tag " + Quote(tag));
    const bool names_type = !tag.empty() && is_known && !node.has_edits;
    if (names_type ? node.is_scalar() && tag == YAML_NULL_TAG : is_plain && SpellsNull(node.text))
      MakeNull(node, tag.empty());
    const Node& added = builder_.Add(node);
    if (!anchor.empty()) anchors_[anchor] = &added;
  }

  static bool SpellsNull(std::string_view text) {
    return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
  }

  void MakeNull(Node& node, bool is_untagged) const {
    const Node* const key = builder_.pending_key();
    // A key is a name, whatever it spells.
    if (key == nullptr && builder_.innermost() != nullptr && builder_.innermost()->is_map()) return;
    node.kind = Node::Kind::kNull;
    node.is_blank = node.text.empty();
    node.text = "";
    if (node.is_blank && is_untagged && key != nullptr) node.place = key->place;
  }

  Place ToPlace(const yaml_mark_t& mark) const {
    return {start_.file, static_cast<uint32_t>(mark.line + 1), static_cast<uint32_t>(mark.column + 1)};
  }

  // The text from a mark on. A mark counts characters, not bytes.
  std::string_view TextFrom(const yaml_mark_t& mark) const {
    std::string_view rest = text_;
    for (size_t passed = 0; !rest.empty() && (passed < mark.index || !StartsCharacter(rest[0]));
         rest.remove_prefix(1))
      passed += StartsCharacter(rest[0]) ? 1 : 0;
    return rest;
  }

  // libyaml's own words stay, unless they would not tell a user what to change.
  SyntaxError Explain(const yaml_parser_t& parser) const {
    const std::string problem = parser.problem == nullptr ? "out of memory" : parser.problem;
    if (parser.error == YAML_READER_ERROR)
      return {start_.After(text_.substr(0, parser.problem_offset)), problem};
    const Place place = ToPlace(parser.problem_mark);
    // The start of the value that has the problem.
    const Place context = ToPlace(parser.context_mark);
    const std::string_view rest = TextFrom(parser.problem_mark);
    const auto says = [&](std::string_view part) { return absl::StrContains(problem, part); };
    if (rest.starts_with('\t')) return {place, "this is indented with a tab; use spaces"};
    if (rest.starts_with('?') || says("cannot start any token"))
      return {place, "a value cannot start with this character; remove it, or use quotes"};
    if (says("unexpected end of stream")) return {context, "this quote is never closed"};
    if (says("expected ','")) {
      return {context, Concat("this bracket is never closed, or a comma is missing before line ", place.line,
                              ", column ", place.column)};
    }
    if (says("node content")) {
      const Node* const open = builder_.innermost();
      if (rest.empty() && open != nullptr) return {open->place, "this bracket is never closed"};
      return {place, "a value is missing here, or starts with a character that needs quotes"};
    }
    if (says("could not find expected ':'")) return {context, "this key needs a ':', and a space after that"};
    if (says("found unexpected ':'")) return {place, "a space must follow this ':'"};
    if (says("mapping values"))
      return {place, "unexpected ':'; check the indentation, or put text that has ': ' in quotes"};
    if (says("expected key") || says("expected '-'"))
      return {place, "this does not line up with the lines above; check the indentation"};
    return {place, problem};
  }

  std::string text_;
  Place start_;
  absl::flat_hash_map<std::string, const Node*> anchors_;
  TreeBuilder& builder_;
  Diagnostics& diagnostics_;
};

}  // namespace

std::optional<SyntaxError> ParseYaml(std::string_view text, Place start, TreeBuilder& builder,
                                     Diagnostics& diagnostics) {
  const auto parts = absl::StrSplit(text, "\n%TAG");
  if (std::cmp_greater(std::distance(parts.begin(), parts.end()), kMaxTagDirectives))
    return SyntaxError{start, Concat("too many %TAG lines; the limit is ", kMaxTagDirectives)};
  return YamlParser(text, start, builder, diagnostics).Parse();
}

}  // namespace tactus::content
