// Builds the nodes of one file, for the YAML and JSON parsers alike.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"

namespace tactus::content {

// What a parser could not read past.
struct SyntaxError {
  Place place;
  std::string cause;
};

// Takes nodes in the order of the file. It stops the load if they pass a limit, and a parser must then end.
class TreeBuilder {
 public:
  TreeBuilder(NodeStore& store, Diagnostics& diagnostics) : store_(store), diagnostics_(diagnostics) {}

  // Adds a node, and returns the copy that the store keeps. A list or a map takes all that comes before the
  // matching Close.
  const Node& Add(const Node& node);
  void Close();
  // Adds an earlier node again, for an alias at `place`.
  void Repeat(const Node& node, Place place);
  // Counts values that the file implies, but that have no node.
  void Count(size_t values, Place place) { store_.Count(values, place); }
  // Reports a value that cannot be read. The rest of the file is still parsed, but it gives no documents.
  void Refuse(Place place, std::string cause);

  bool IsOpen(const Node& node) const;
  // The list or map that the next node goes into, or null.
  const Node* innermost() const { return open_.empty() ? nullptr : open_.back().node; }
  // The key that the next node is the value of, or null.
  const Node* pending_key() const;

  // The roots, without those of empty documents. There are none if a value was refused.
  std::optional<std::vector<const Node*>> Finish() &&;

 private:
  struct OpenNode {
    Node* node;
    // Where its children start in `children_`.
    size_t first_child;
  };

  void CheckLimits(const Node& node, Place place);
  void Attach(const Node& node);
  Entries PairUp(std::span<const Node* const> children);
  void AppendMerged(const Node& source, Entries& entries);

  NodeStore& store_;
  Diagnostics& diagnostics_;
  std::vector<OpenNode> open_;
  // The roots, and then the children of each open node in turn. A map's keys and values alternate.
  std::vector<const Node*> children_;
  bool refused_ = false;
};

}  // namespace tactus::content
