// A tree of values, from YAML, JSON or an API call. Aliases share nodes, and merge keys are already applied.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "services/content/diagnostics.h"

namespace tactus::content {

struct Node;

// A key of a map, with its value.
struct Entry {
  std::string_view name() const;

  const Node* key;
  const Node* value;
};

// In order of name, with no name twice.
using Entries = std::vector<Entry>;

// A value. It owns none of what it refers to.
struct Node {
  // Only a call can have kNotFinite, which is NaN or an infinity.
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap, kNotFinite };
  // The YAML tags that have a meaning. Those after kCreateVariants are the edits of partial prototypes.
  enum class Tag : uint8_t { kNone, kCreateVariants, kPartialOnly, kRemove, kClear, kIndex };

  bool is_null() const { return kind == Kind::kNull; }
  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }

  Kind kind = Kind::kNull;
  Tag tag = Tag::kNone;
  // It, or something in it, is tagged as an edit.
  bool has_edits = false;
  // It is a null that was written as nothing at all.
  bool is_blank = false;
  // It came as a double too large to hold every whole number.
  bool may_be_rounded = false;
  // How many lists and maps nest in it, itself included.
  uint8_t height = 0;
  // How many values it holds with aliases expanded, itself included. This bounds the cost of any walk over
  // it.
  uint32_t weight = 1;
  // The N of the tag !Index:N.
  int32_t index = 0;
  Place place;
  std::string_view text;
  std::span<const Node* const> items;
  // In order of name, with no name twice.
  std::span<const Entry> entries;
};

inline std::string_view Entry::name() const { return key->text; }

// Null if there is none.
const Node* Find(std::span<const Entry> entries, std::string_view name);
Entries Without(std::span<const Entry> entries, std::span<const std::string_view> names);

// Owns the nodes of one load or call, with their text and children.
class NodeStore {
 public:
  explicit NodeStore(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Node& Add(const Node& node) { return Keep<Node>({&node, 1})[0]; }
  std::string_view Keep(std::string_view text) { return {Keep<char>(text).data(), text.size()}; }
  // A copy that lives as long as the store.
  template <class T>
  std::span<T> Keep(std::span<const T> values) {
    const std::span<T> kept = Allocate<T>(values.size());
    std::ranges::uninitialized_copy(values, kept);
    return kept;
  }
  // Room for the caller to fill.
  template <class T>
  std::span<T> Allocate(size_t count) {
    return {std::pmr::polymorphic_allocator<T>(&memory_).allocate(count), count};
  }

  // False, and the load stops, if that makes more than kMaxValues.
  bool Count(size_t values, Place place);

 private:
  Diagnostics& diagnostics_;
  // The values of most calls fit here, and so need nothing from the heap.
  std::array<std::byte, 2048> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  size_t values_ = 0;
};

// Each of these reports a node of the wrong shape. `what` names it for the user, and `expected` the right
// shape.

void ReportShape(const Node& node, std::string_view what, std::string_view expected, Diagnostics& diagnostics,
                 Hint hint = {});
// A list's items. A missing or null node has none, and nor has a list with too many.
std::span<const Node* const> ItemsOf(const Node* node, std::string_view what, Diagnostics& diagnostics,
                                     size_t max_items = SIZE_MAX);
// The scalars of a list, or a lone one.
std::vector<const Node*> NamesIn(const Node* node, std::string_view what, Diagnostics& diagnostics);
// The scalar `type` of a map, or null.
const Node* TypeKeyOf(const Node& node, std::string_view what, Diagnostics& diagnostics);
// A scalar's text. It is empty for a null, and after an error.
std::string_view TextIn(const Node& node, std::string_view what, size_t max_bytes, Diagnostics& diagnostics);
// True, false, yes, no, on or off, in any case. Anything else is reported, and reads as false.
bool ReadBool(const Node& node, std::string_view what, Diagnostics& diagnostics);
// Reports each key that is not known, and returns whether all are known.
bool CheckKeys(std::span<const Entry> entries, std::string_view what, std::span<const std::string_view> known,
               Diagnostics& diagnostics);

}  // namespace tactus::content
