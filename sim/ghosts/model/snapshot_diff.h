#pragma once

#include "sim/base/function_ref.h"
#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus {

// Calls visit(before, after) once for each ghost that differs between two snapshots: first those that
// are gone, with a null `after`, then the rest, with a null `before` for a new one. The two rows of a
// ghost can have different layouts. Held flags do not count as a difference. `before` is null for a
// client that knows nothing.
void ForEachChangedGhost(const GhostSnapshot* before, const GhostSnapshot& after,
                         FunctionRef<void(const GhostRef* before, const GhostRef* after)> visit);

}  // namespace tactus
