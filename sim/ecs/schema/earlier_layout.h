// How a built-in record was laid out before it gained fields, so that the hashes and frames that were stored
// under earlier rules stay valid.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

struct EarlierLayout {
  // The newest rules version that has this layout.
  uint32_t last_version = 0;
  // Without the later fields, at any depth.
  TypeInfo type;
  uint64_t signature = 0;
  // For each of its lanes, the lane that holds the same value now.
  std::vector<uint32_t> lanes;
};

// Oldest first. Empty for a record that has never gained a field.
std::vector<EarlierLayout> EarlierLayoutsOf(const TypeInfo& record);

// Null if the record is laid out under that version as it is now.
const EarlierLayout* LayoutUnder(const RecordType& record, uint32_t rules_version);

}  // namespace tactus::internal
