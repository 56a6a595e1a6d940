// A YAML tree with positions. Aliases share nodes, and merge keys are already applied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "services/content/diagnostics.h"

namespace tactus::content {

struct Node;

struct Entry {
  std::string_view name() const;

  const Node* key;
  const Node* value;
};

// In order of name, with no name twice.
using Entries = std::vector<Entry>;

struct Node {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  bool is_null() const { return kind == Kind::kNull; }
  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }

  Kind kind = Kind::kNull;
  // It has the tag !type:CreateVariants.
  bool lists_variants = false;
  // How many lists and maps nest in it, itself included.
  uint8_t height = 0;
  // How many values it holds with aliases expanded, itself included. This bounds the cost of any walk over
  // it.
  uint32_t weight = 1;
  Place place;
  std::string text;
  std::vector<const Node*> items;
  Entries entries;
};

inline std::string_view Entry::name() const { return key->text; }

// Null if there is none.
const Node* Find(const Entries& entries, std::string_view name);
Entries Without(Entries entries, std::span<const std::string_view> names);

// Owns the nodes of one load, and holds them to kMaxValues.
class NodeStore {
 public:
  explicit NodeStore(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Node& Add(Node node) { return nodes_.emplace_back(std::move(node)); }
  // False, and the load stops, if that makes too many.
  bool Count(size_t values, Place place);

 private:
  Diagnostics& diagnostics_;
  std::deque<Node> nodes_;
  size_t values_ = 0;
};

// Each of these reports a node of the wrong shape. `what` names it for the user, and `expected` the right
// shape.

void ReportShape(const Node& node, std::string_view what, std::string_view expected, Diagnostics& diagnostics,
                 Hint hint = {});
// A list's items. A missing or null node has none.
std::span<const Node* const> ItemsOf(const Node* node, std::string_view what, Diagnostics& diagnostics);
// The scalars of a list, or a lone one.
std::vector<const Node*> NamesIn(const Node* node, std::string_view what, Diagnostics& diagnostics);
// The scalar `type` of a map, or null.
const Node* TypeKeyOf(const Node& node, std::string_view what, Diagnostics& diagnostics);
// A scalar's text. It is empty for a null, and after an error.
std::string_view TextIn(const Node& node, std::string_view what, size_t max_bytes, Diagnostics& diagnostics);
// True, false, yes, no, on or off, in any case. Anything else is reported, and reads as false.
bool ReadBool(const Node& node, std::string_view what, Diagnostics& diagnostics);
// Reports each key that is not known.
void CheckKeys(const Entries& entries, std::string_view what, std::span<const std::string_view> known,
               Diagnostics& diagnostics);

}  // namespace tactus::content
