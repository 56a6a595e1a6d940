#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/entity.h"
#include "sim/netplay/diagnosis/state_dump.h"

namespace tactus {

// The values of what one side has and the other lacks.
inline constexpr std::string_view kPresent = "present";
inline constexpr std::string_view kAbsent = "absent";
// The field that stands for a component's enabled flag.
inline constexpr std::string_view kEnabledField = "(enabled)";

struct StateDifference {
  // Empty for what belongs to the whole world, which `field` then names: "tick", "random state", ...
  std::optional<Entity> entity;
  // As in "Queen bee (Bee, 12)".
  std::string entity_name;
  // Empty if the entity itself differs.
  std::string component;
  // A full path, as in "value.x" or "[3].count", or kEnabledField. Empty if one side lacks the whole.
  std::string field;
  // Exact, as a user reads them.
  std::string left;
  std::string right;

  friend bool operator==(const StateDifference&, const StateDifference&) = default;
};

struct StateDiff {
  std::vector<StateDifference> differences;
  // Counting those left out. It is 0 exactly when the states are equal.
  size_t total = 0;
};

// Lists at most `most` differences: the tick, entities that one side lacks, components that one side lacks,
// values in order of entity, the random state, free ids, iteration order and the modules' state. Each of
// these kinds gets one place before any gets two.
//
// Safe on any decoded dump. It fails if one has a component that the content's game lacks.
Result<StateDiff> DiffStates(const Content& content, const StateDump& left, const StateDump& right,
                             size_t most);
// For worlds of one game whose prototypes may differ.
Result<StateDiff> DiffStates(const Content& left_content, const StateDump& left, const Content& right_content,
                             const StateDump& right, size_t most);

// As in "Queen bee (Bee, 12) Position.value.x: 1.5 (server) vs 1.25 (client)".
std::string ToString(const StateDifference& difference, std::string_view left_name,
                     std::string_view right_name);

}  // namespace tactus
