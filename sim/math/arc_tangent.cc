#include "sim/math/arc_tangent.h"

#include <bit>

#include "sim/math/pi.h"

namespace tactus::internal {
namespace {

// The angle between two slopes, each counted in 1/`run`. Small angles need few terms of the series.
constexpr uint64_t AngleBetween(uint64_t low, uint64_t high, uint64_t run) {
  return High(RadiansToTurns(Low(ArcTangent((high - low) * run, run * run + low * high, 64))));
}

// The parabola through the curve at the start, middle and end of a segment.
constexpr ArcTangentSegment FitSegment(uint64_t start, uint64_t first_half, uint64_t second_half) {
  constexpr uint64_t kWidth = kSlopeSegmentWidth;
  const uint64_t rate = Low(DivideRounded(3 * first_half - second_half, kWidth));
  const uint64_t bend = 2 * (first_half - second_half) / (kWidth * kWidth >> 32);
  return {start, static_cast<uint32_t>(rate), static_cast<uint32_t>(bend)};
}

}  // namespace

constexpr std::array<ArcTangentSegment, kSlopeSegments + 1> kArcTangentSegments = [] {
  std::array<ArcTangentSegment, kSlopeSegments + 1> segments = {};
  constexpr uint64_t kHalves = 2 * kSlopeSegments;
  uint64_t start = 0;
  for (uint32_t i = 0; i < segments.size(); ++i) {
    const uint64_t first_half = AngleBetween(2 * i, 2 * i + 1, kHalves);
    const uint64_t second_half = AngleBetween(2 * i + 1, 2 * i + 2, kHalves);
    segments[i] = FitSegment(start, first_half, second_half);
    start += first_half + second_half;
  }
  return segments;
}();

uint64_t WideSlope(uint64_t rise, uint64_t run) {
  if (run == 0) return 0;
  const int shift = std::countl_zero(run);
  return (rise << shift) / (run << shift >> kSlopeBits);
}

}  // namespace tactus::internal
