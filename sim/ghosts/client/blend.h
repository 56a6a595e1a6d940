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
  for (const auto [lane, is_angle, count_lane] : blended) {
    for (size_t at = 0; at < records * stride; at += stride) {
      if (count_lane && lanes[at + *count_lane] != toward[at + *count_lane]) continue;
      // An angle's difference, as a signed part of a turn, is the short way round.
      const Lane difference = WrappingSub(toward[at + lane], lanes[at + lane]);
      const Lane change = is_angle ? WrapToBits(difference, 32) : difference;
      const Lane moved = WrappingAdd(lanes[at + lane], (Fixed::FromRaw(change) * weight).raw());
      lanes[at + lane] = is_angle ? static_cast<uint32_t>(moved) : moved;
    }
  }
}

}  // namespace tactus::internal
