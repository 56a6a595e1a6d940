// Space Station 14's way to write several prototypes as one.
#pragma once

#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"

namespace tactus::content {

// If the id is a map tagged !type:CreateVariants, one prototype for each of its `values`, in which every map
// with that tag gives way to the matching item of its `values` or `sequences`. Otherwise just the prototype.
std::vector<const Node*> ExpandVariants(const Node& prototype, NodeStore& store, Diagnostics& diagnostics);

}  // namespace tactus::content
