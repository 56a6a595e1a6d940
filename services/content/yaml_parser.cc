#include "services/content/yaml_parser.h"

#include <algorithm>
#include <array>
#include <memory>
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
#include "libfyaml/libfyaml-core.h"
#include "services/content/limits.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

// Empty if there is no token.
std::string_view TokenText(fy_token* token) {
  size_t size = 0;
  const char* const text = token == nullptr ? "" : fy_token_get_text(token, &size);
  return {text, size};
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

// Passes libfyaml's events on to a TreeBuilder.
class YamlParser {
 public:
  YamlParser(std::string_view text, Place start, TreeBuilder& builder, Diagnostics& diagnostics)
      : unread_(text), place_(start), builder_(builder), diagnostics_(diagnostics) {}

  std::optional<SyntaxError> Parse() {
    // With no stream to print to, libfyaml only collects its errors.
    const fy_diag_cfg silent{.level = FYET_ERROR, .module_mask = ~0U};
    const std::unique_ptr<fy_diag, decltype(&fy_diag_destroy)> log(fy_diag_create(&silent), fy_diag_destroy);
    fy_diag_set_collect_errors(log.get(), true);
    // Most parsers let the lines between brackets have any indentation, and so people write them that way.
    const fy_parse_cfg config{.flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | FYPCF_JSON_NONE |
                                                                       FYPCF_SLOPPY_FLOW_INDENTATION),
                              .diag = log.get()};
    const std::unique_ptr<fy_parser, decltype(&fy_parser_destroy)> parser(fy_parser_create(&config),
                                                                          fy_parser_destroy);
    fy_parser_set_input_callback(parser.get(), this, Supply);
    while (fy_event* const event = fy_parser_parse(parser.get())) {
      const absl::Cleanup free = [&] { fy_parser_event_free(parser.get(), event); };
      if (diagnostics_.stopped() || event->type == FYET_STREAM_END) return std::nullopt;
      read_ahead_ = 0;
      Handle(*event);
    }
    void* position = nullptr;
    const fy_diag_error* const error = fy_diag_errors_iterate(log.get(), &position);
    if (error == nullptr) return SyntaxError{place_, "what follows this cannot be read"};
    return Explain(error->msg, {place_.file, static_cast<uint32_t>(std::max(error->line, 1)),
                                static_cast<uint32_t>(std::max(error->column, 1))});
  }

 private:
  // Hands libfyaml the text in pieces, for as long as it keeps reporting what it has read.
  static ssize_t Supply(void* self, void* buffer, size_t capacity) {
    YamlParser& parser = *static_cast<YamlParser*>(self);
    if (parser.read_ahead_ > kMaxReadAheadBytes) {
      parser.diagnostics_.Stop(
          parser.place_,
          Concat("a value, a comment or a pair of brackets after this is too long; the limit is ",
                 kMaxReadAheadBytes / kMebibyte, " MiB"));
      return 0;
    }
    const size_t size = parser.unread_.copy(static_cast<char*>(buffer), capacity);
    parser.unread_.remove_prefix(size);
    parser.read_ahead_ += size;
    return static_cast<ssize_t>(size);
  }

  void Handle(fy_event& event) {
    if (event.type == FYET_DOCUMENT_START) anchors_.clear();
    if (event.type == FYET_ALIAS) AddAlias(event);
    if (event.type == FYET_SCALAR) AddNode(event, Node::Kind::kScalar);
    if (event.type == FYET_SEQUENCE_START) AddNode(event, Node::Kind::kList);
    if (event.type == FYET_MAPPING_START) AddNode(event, Node::Kind::kMap);
    if (event.type == FYET_SEQUENCE_END || event.type == FYET_MAPPING_END) {
      if (!brackets_.empty()) brackets_.pop_back();
      builder_.Close();
    }
  }

  void AddAlias(fy_event& event) {
    MoveTo(fy_event_style_start_mark(&event));
    const auto found = anchors_.find(TokenText(event.alias.anchor));
    if (found != anchors_.end() && !builder_.IsOpen(*found->second)) {
      builder_.Repeat(*found->second, place_);
      return;
    }
    builder_.Refuse(place_, found == anchors_.end() ? "this alias names no earlier anchor"
                                                    : "an alias cannot be inside the value that it names");
    builder_.Add({.kind = Node::Kind::kScalar, .place = place_});
  }

  void AddNode(fy_event& event, Node::Kind kind) {
    fy_token* const tag_token = fy_event_get_tag_token(&event);
    MoveTo(tag_token != nullptr ? fy_token_start_mark(tag_token) : fy_event_style_start_mark(&event));
    Node node{.kind = kind, .place = place_};
    const std::string_view tag = TokenText(tag_token);
    // A %TAG line can make every tag long.
    builder_.Count(tag.size() / kTextBytesPerValue, place_);
    const bool is_known = tag.empty() || ApplyTag(tag, node);
    if (!is_known && diagnostics_.checks_fully()) builder_.Refuse(place_, "unknown tag " + Quote(tag));
    if (!is_known && !diagnostics_.checks_fully()) diagnostics_.Warn(place_, "unknown tag " + Quote(tag));
    if (node.is_scalar()) {
      node.text = TokenText(event.scalar.value);
      const bool names_type = !tag.empty() && is_known && !node.has_edits;
      const bool is_plain = !names_type && fy_event_get_node_style(&event) == FYNS_PLAIN;
      if (tag == "tag:yaml.org,2002:null" || (is_plain && SpellsNull(node.text))) MakeNull(node, tag.empty());
    } else if (fy_event_get_node_style(&event) == FYNS_FLOW) {
      brackets_.push_back(place_);
    }
    const Node& added = builder_.Add(node);
    if (fy_token* const anchor = fy_event_get_anchor_token(&event)) anchors_[TokenText(anchor)] = &added;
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

  void MoveTo(const fy_mark* mark) {
    if (mark != nullptr)
      place_ = {place_.file, static_cast<uint32_t>(mark->line + 1), static_cast<uint32_t>(mark->column + 1)};
  }

  // libfyaml's own words stay, unless they would not tell a user what to change.
  SyntaxError Explain(std::string_view message, Place place) const {
    const auto says = [&](std::string_view part) { return absl::StrContains(message, part); };
    if (!brackets_.empty() && (says("without a closing") || says("missing comma"))) {
      return {brackets_.back(), Concat("this bracket is never closed, or a comma is missing before line ",
                                       place.line, ", column ", place.column)};
    }
    if (says("multiline plain key"))
      return {place,
              "this runs on into a later line that has a ':'; check the indentation, and that a space "
              "follows each ':'"};
    if (says("mapping on the same line")) return {place, "unexpected ':'; put text that has ': ' in quotes"};
    if (says("wrong inden"))
      return {place, "this does not line up with the lines above; check the indentation"};
    // Some messages have a piece of the file.
    return {place, Printable(message)};
  }

  std::string_view unread_;
  // The bytes that libfyaml has taken since its last event.
  size_t read_ahead_ = 0;
  // Where the latest node starts.
  Place place_;
  // The [ and { that are open. All lists and maps inside one have brackets too.
  std::vector<Place> brackets_;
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
