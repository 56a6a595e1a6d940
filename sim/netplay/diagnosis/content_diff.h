#pragma once

#include <cstddef>

#include "sim/ecs/content.h"
#include "sim/netplay/diagnosis/state_diff.h"

namespace tactus {

// How the settings and prototypes of two contents of one game differ, which no hash covers. For a setting the
// `component` is "Settings". For a prototype the `entity_name` is as in "prototype Bee" or "weapon Sword".
StateDiff DiffContents(const Content& left, const Content& right, size_t most);

// DiffContents, and then DiffStates. The contents get at most half of the places, if the states need the
// rest.
Result<StateDiff> DiffWorlds(const WorldState& left, const WorldState& right, size_t most);

}  // namespace tactus
