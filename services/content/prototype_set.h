// Prototypes as their files give them, before any value is converted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "services/content/diagnostics.h"
#include "services/content/document_reader.h"
#include "services/content/node.h"
#include "services/content/partials.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/codec.h"

namespace tactus::content {

// Any prototype may have these, for people. They mean nothing to a world.
inline constexpr std::array<std::string_view, 3> kDescriptiveKeys = {"description", "suffix", "categories"};

// A component or a singleton as a file gives it.
struct ComponentNode {
  // Its CanonicalName.
  std::string_view name;
  const Node* type;
  Entries fields;
  // The prototype itself does not list it.
  bool inherited = false;
};

// Reads a list of maps that each have a `type`. The result is in order of name, with no name twice.
std::vector<ComponentNode> ReadComponentList(const Game& game, const Node* list, std::string_view what,
                                             Diagnostics& diagnostics);

// The game's record that a `type` names, or null after an error.
const RecordType* FindRecordType(const Game& game, const Node& name, RecordRole role,
                                 Diagnostics& diagnostics);

struct Prototype {
  bool is_entity() const { return record == nullptr; }
  std::string_view kind() const { return is_entity() ? kEntityKind : std::string_view(record->full_name); }

  // Of a game's own kind.
  const RecordType* record = nullptr;
  // Empty if the file gives none that can be used.
  std::string_view id;
  Place place;
  bool abstract = false;
  // An error hides some of what it would inherit, so a field that it lacks is not worth another.
  bool broken = false;
  std::vector<const Node*> parents;
  // An entity's `name` and `children`, or the fields of a game's own kind.
  Entries fields;
  std::vector<ComponentNode> components;
};

// Without full checking it keeps only entity prototypes.
class PrototypeSet {
 public:
  PrototypeSet(const Game& game, NodeStore& store, Diagnostics& diagnostics)
      : game_(game), store_(store), diagnostics_(diagnostics) {}

  void AddFile(const ParsedFile& file);
  void AddList(const Node* list);
  // Makes the prototypes of all that was added, with partials merged in. Call it once.
  void Finish();

  // In the order that they were added.
  std::span<Prototype> all() { return prototypes_; }
  std::span<const Prototype> all() const { return prototypes_; }

  // Each gives an index into all(), or reports why there is none.
  std::optional<size_t> FindParent(std::string_view kind, const Node& id) const;
  std::optional<size_t> FindConcrete(std::string_view kind, const Node& id, std::string_view what) const;

  // Reports nothing.
  std::optional<size_t> IndexOfConcrete(std::string_view kind, uint64_t id_hash) const;

 private:
  struct Ids {
    std::vector<std::string_view> all;
    std::vector<std::string_view> concrete;
  };

  void Add(const Node& node, const RecordType* record);
  bool Index(const Prototype& prototype, const Node* id);
  std::optional<size_t> Lookup(std::string_view kind, std::string_view id) const;
  void ReportUnknown(std::string_view kind, const Node& id, std::string_view what,
                     std::vector<std::string_view> Ids::* candidates) const;

  const Game& game_;
  NodeStore& store_;
  Diagnostics& diagnostics_;
  std::vector<Definition> definitions_;
  // Of the prototypes whose kind was refused, so that a reference to one is not a second error.
  absl::flat_hash_set<std::string_view> refused_ids_;
  std::vector<Prototype> prototypes_;
  // By kind and the hash of the id.
  absl::flat_hash_map<std::pair<std::string_view, uint64_t>, size_t> index_;
  absl::btree_map<std::string_view, Ids> ids_by_kind_;
};

}  // namespace tactus::content
