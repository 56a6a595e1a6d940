#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/system_spec.h"

namespace tactus::internal {

// The order in which systems run, as indexes into `systems`. Fails on a repeated or unknown name, or
// on a cycle, which the error spells out.
Result<std::vector<size_t>> OrderSystems(std::span<const SystemSpec> systems,
                                         std::span<const GroupSpec> groups);

}  // namespace tactus::internal
