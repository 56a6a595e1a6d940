// Blending a record's lanes between two moments, for drawing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/schema/type_info.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/math/fixed.h"
#include "sim/math/wide.h"

namespace tactus::internal {

struct BlendedLane {
  // In the record's lanes.
  uint32_t lane;
  bool is_angle;
  // As in LaneRule.
  std::optional<uint32_t> count_lane;

  friend bool operator==(const BlendedLane&, const BlendedLane&) = default;
};

// Those of the fields that are marked as interpolated.
inline std::vector<BlendedLane> BlendedLanesOf(const TypeInfo& type) {
  std::vector<BlendedLane> blended;
  const std::vector<LaneRule> rules = LaneRulesOf(type);
  for (uint32_t lane = 0; lane < rules.size(); ++lane) {
    if (rules[lane].interpolated)
      blended.push_back({lane, rules[lane].kind == LaneKind::kAngle, rules[lane].count_lane});
  }
  return blended;
}

// Moves the `lanes` of some records, each `stride` after the last, by `weight` of the way to `toward`. A
// negative weight extrapolates.
inline void Blend(std::span<const BlendedLane> blended, const Lane* toward, Fixed weight, Lane* lanes,
                  size_t records = 1, size_t stride = 1) {
  const auto moved = [weight](Lane from, Lane change) {
    return WrappingAdd(from, (Fixed::FromRaw(change) * weight).raw());
  };
  const size_t end = records * stride;
  for (const auto [lane, is_angle, count_lane] : blended) {
    // The usual lane has a loop of its own, which a build for size would not give it.
    if (!is_angle && !count_lane) {
      for (size_t at = lane; at < end + lane; at += stride)
        lanes[at] = moved(lanes[at], WrappingSub(toward[at], lanes[at]));
      continue;
    }
    for (size_t at = 0; at < end; at += stride) {
      if (count_lane && lanes[at + *count_lane] != toward[at + *count_lane]) continue;
      Lane& value = lanes[at + lane];
      const Lane difference = WrappingSub(toward[at + lane], value);
      // An angle's difference, as a signed part of a turn, is the short way round.
      value = is_angle ? static_cast<uint32_t>(moved(value, WrapToBits(difference, 32)))
                       : moved(value, difference);
    }
  }
}

}  // namespace tactus::internal
