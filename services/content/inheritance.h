#pragma once

#include "services/content/diagnostics.h"
#include "services/content/prototype_set.h"

namespace tactus::content {

// Gives each prototype what it inherits. Its own fields win, then those of each parent in turn, where a
// parent already has all that it inherits itself. Components merge by type, and a field is never merged with
// another.
void ApplyInheritance(PrototypeSet& set, Diagnostics& diagnostics);

}  // namespace tactus::content
