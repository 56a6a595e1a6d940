// Space Station 14's way for one file to change a prototype that another defines.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "sim/ecs/game.h"

namespace tactus::content {

// One entry of a list of prototypes.
struct Definition {
  const Node* node;
  // Of a game's own kind. Null for an entity.
  const RecordType* record;
};

// The one name that the game has for a record, as a file may write a built-in's with or without "tactus.".
inline std::string_view CanonicalName(const Game& game, std::string_view written) {
  const RecordType* const type = game.FindType(written);
  return type == nullptr ? written : game.NameOf(*type);
}

// A definition that has any of the tags !PartialOnly, !Remove, !Clear and !Index is a partial. Returns the
// others, after merging each partial in turn into the one of the same kind and id.
std::vector<Definition> MergePartials(std::span<const Definition> definitions, const Game& game,
                                      NodeStore& store, Diagnostics& diagnostics);

}  // namespace tactus::content
