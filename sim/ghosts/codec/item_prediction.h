#pragma once

#include <span>

#include "sim/ghosts/model/ghost_layout.h"

namespace tactus::internal {

// The guess for the lane of a buffer that follows `known`: the baseline's lane in that place, or else
// the previous item's, or else a default item's.
inline Lane PredictItemLane(std::span<const GhostLayout::Column> item, std::span<const Lane> old_lanes,
                            std::span<const Lane> known) {
  const size_t at = known.size();
  return at < old_lanes.size() ? old_lanes[at]
         : at >= item.size()   ? known[at - item.size()]
                               : item[at].initial;
}

}  // namespace tactus::internal
