// The inline core of Atan2. Angles here have 2^64 units to a turn, 32 bits more than Angle has.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/math/wide.h"

namespace tactus::internal {

// Slopes from 0 to 1 have 32 fraction bits, and the top ones choose a segment.
inline constexpr int kSlopeBits = 32;
inline constexpr int kSlopeSegments = 512;
inline constexpr uint64_t kSlopeSegmentWidth = (uint64_t{1} << kSlopeBits) / kSlopeSegments;

// The arc tangent at `offset` into a segment is start + offset * (rate - offset * bend / 2^32), to
// within 0.06 of Angle's last place.
struct ArcTangentSegment {
  uint64_t start;
  uint32_t rate;
  uint32_t bend;
};

// A slope of exactly 1 has a segment of its own.
extern const std::array<ArcTangentSegment, kSlopeSegments + 1> kArcTangentSegments;

// rise / run for rise <= run, when run is 0 or wider than 32 bits. It can exceed 1 by two last places.
uint64_t WideSlope(uint64_t rise, uint64_t run);

inline uint64_t FirstOctantAngle(uint64_t rise, uint64_t run) {
  const bool narrow = run - 1 < UINT32_MAX;
  const uint64_t slope = narrow ? (rise << kSlopeBits) / run : WideSlope(rise, run);
  const ArcTangentSegment& segment = kArcTangentSegments[slope / kSlopeSegmentWidth];
  const uint64_t offset = slope % kSlopeSegmentWidth;
  return segment.start + offset * (segment.rate - (offset * segment.bend >> 32));
}

inline uint64_t FullCircleAngle(int64_t y, int64_t x) {
  const uint64_t width = Magnitude(x);
  const uint64_t height = Magnitude(y);
  // Flipping the bits below a quarter, half or whole turn subtracts the angle from that turn, less
  // one unit. Branches here would be mispredicted half the time.
  const uint64_t steep = height > width ? UINT64_MAX >> 2 : 0;
  const uint64_t leftward = static_cast<uint64_t>(x >> 63) >> 1;
  const auto downward = static_cast<uint64_t>(y >> 63);
  return FirstOctantAngle(std::min(width, height), std::max(width, height)) ^ steep ^ leftward ^ downward;
}

}  // namespace tactus::internal
