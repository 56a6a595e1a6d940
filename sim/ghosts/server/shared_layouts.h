// Matches of one kind have equal schemas and layouts. With one copy between them, these stay in the cache
// while the matches take turns. Each thread remembers the copies that it has made, so no lock is needed. They
// are immutable, and can be used and released on any thread.
#pragma once

#include <memory>

#include "sim/ghosts/model/ghost_layout.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus::internal {

// An equal schema that is still in use, or else this one.
std::shared_ptr<const GhostSchema> ShareSchema(std::shared_ptr<const GhostSchema> schema);

// The result has a reference count of its own, so that worlds on different threads do not contend for one.
std::shared_ptr<const GhostLayout> ShareLayout(const std::shared_ptr<const GhostSchema>& schema,
                                               const GhostLayoutKey& key);

}  // namespace tactus::internal
