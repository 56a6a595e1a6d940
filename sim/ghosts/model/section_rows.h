// Sections that are made from the rows of others.
#pragma once

#include <memory>
#include <span>

#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus {

// The rows must have one layout key and be in order of slot, and there must be some. None is held.
GhostSection GatherRows(std::span<const GhostRef> rows);

// A PACKED snapshot can repeat a client's own ghosts in the section that everyone else gets, so that all
// share its encoding. This gives the snapshot as the client sees it: the same object, if nothing is repeated.
std::shared_ptr<const GhostSnapshot> WithoutRepeats(std::shared_ptr<const GhostSnapshot> snapshot);

}  // namespace tactus
