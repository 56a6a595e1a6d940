#include "sim/math/angle.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tactus {
namespace {

using internal::Low;
using internal::Product;

constexpr int kQuarterTurnBits = 30;
constexpr uint32_t kQuarterTurn = uint32_t{1} << kQuarterTurnBits;
constexpr uint32_t kHalfTurn = 2 * kQuarterTurn;

// Sines are interpolated along straight lines, which strays by at most 0.08 of a last place.
constexpr int kSineSegmentBits = 9;
constexpr int kSineFractionBits = 30;

// The sine of `step` segments by Taylor's series, worked with 62 fraction bits.
constexpr int32_t SineAtStep(uint64_t step) {
  constexpr int kBits = 62;
  const uint64_t half_pi = Low(internal::kPi >> (internal::kPiFractionBits - kBits + 1));
  const uint64_t x = Low(Product(half_pi, step) >> kSineSegmentBits);
  const uint64_t x_squared = Low(Product(x, x) >> kBits);
  uint64_t sum = 0;
  for (uint64_t n = 1, term = x; term != 0; n += 2) {
    sum += n % 4 == 1 ? term : 0 - term;
    term = Low(Product(term / ((n + 1) * (n + 2)), x_squared) >> kBits);
  }
  return static_cast<int32_t>(Low(internal::ShiftRounded(sum, kBits - kSineFractionBits)));
}

// A quarter turn, and one step more so that the quarter turn itself starts a segment.
constexpr auto kSines = [] {
  std::array<int32_t, (1 << kSineSegmentBits) + 2> sines = {};
  for (uint32_t step = 0; step < sines.size(); ++step) sines[step] = SineAtStep(step);
  return sines;
}();

// The sine with `kBits` fraction bits.
template <int kBits>
int64_t Sine(uint32_t angle) {
  constexpr int kOffsetBits = kQuarterTurnBits - kSineSegmentBits;
  constexpr int kExtraBits = kSineFractionBits + kOffsetBits - kBits;
  const uint32_t within_half = angle % kHalfTurn;
  const uint32_t folded = std::min(within_half, kHalfTurn - within_half);
  const int64_t start = kSines[folded >> kOffsetBits];
  const int64_t rise = kSines[(folded >> kOffsetBits) + 1] - start;
  const int64_t sine = (start << kOffsetBits) + rise * (folded % (1U << kOffsetBits));
  return internal::WithSign((sine + (int64_t{1} << (kExtraBits - 1))) >> kExtraBits, angle >= kHalfTurn);
}

// Arc tangents of slopes from 0 to 1 come from the cubic Taylor polynomial at the nearest of these
// points, which strays by at most 0.04 of a last place.
constexpr int kSlopeSegmentBits = 7;
constexpr int kSlopeBits = 32;
constexpr int kGuardBits = 6;  // Kept below Angle's last place until the final rounding.

// Coefficients in 1/2^(32 + kGuardBits) turns per power of the slope.
struct Cubic {
  int64_t constant, linear, quadratic, cubic;
};

constexpr Cubic ArcTangentAtStep(int64_t step) {
  constexpr int kBits = 60;
  constexpr int64_t kOne = int64_t{1} << kBits;
  constexpr int64_t kSteps = 1 << kSlopeSegmentBits;
  const auto times = [](int64_t a, int64_t b) { return internal::MulShift(a, b, kBits); };
  const auto to_turns = [](int64_t radians) {
    const auto turns = internal::RadiansToTurns(internal::Magnitude(radians));
    return internal::Saturate(internal::ShiftRounded(turns, kBits + 32 - kGuardBits), radians < 0);
  };
  const int64_t x = step * (kOne / kSteps);
  const int64_t slope = MulDiv(kOne, kOne, kOne + times(x, x));  // The derivative, 1 / (1 + x^2).
  const int64_t slope_squared = times(slope, slope);
  return {to_turns(static_cast<int64_t>(Low(internal::ArcTangent(step, kSteps, kBits)))), to_turns(slope),
          to_turns(-times(x, slope_squared)),
          to_turns(times(times(x, x) - kOne / 3, times(slope_squared, slope)))};
}

constexpr auto kArcTangents = [] {
  std::array<Cubic, (1 << kSlopeSegmentBits) + 1> cubics = {};
  for (uint32_t step = 0; step < cubics.size(); ++step) cubics[step] = ArcTangentAtStep(step);
  return cubics;
}();

// atan(rise / run) in raw units, for rise <= run and 0 < run.
uint32_t FirstOctantAngle(uint64_t rise, uint64_t run) {
  if (run >> kSlopeBits != 0) {
    const int excess = static_cast<int>(std::bit_width(run)) - kSlopeBits;
    rise >>= excess;
    run >>= excess;
  }
  constexpr int kOffsetBits = kSlopeBits - kSlopeSegmentBits;
  const auto slope = static_cast<int64_t>(((rise << kSlopeBits) + run / 2) / run);
  const int64_t step = (slope + (1 << (kOffsetBits - 1))) >> kOffsetBits;
  const int64_t offset = slope - (step << kOffsetBits);
  const Cubic& curve = kArcTangents[step];
  int64_t sum = curve.quadratic + (curve.cubic * offset >> kSlopeBits);
  sum = curve.linear + (sum * offset >> kSlopeBits);
  sum = curve.constant + (sum * offset >> kSlopeBits);
  return static_cast<uint32_t>((sum + (1 << (kGuardBits - 1))) >> kGuardBits);
}

// `whole - angle` if `mirror`, otherwise `angle`. A branch here would be mispredicted half the time.
uint32_t MirrorIf(bool mirror, uint32_t angle, uint32_t whole) {
  const uint32_t mask = 0 - uint32_t{mirror};
  return (angle ^ mask) + ((whole + 1) & mask);
}

}  // namespace

Fixed Sin(Angle angle) { return Fixed::FromRaw(Sine<Fixed::kFractionBits>(angle.raw())); }
Fixed Cos(Angle angle) { return Sin(angle + Angle::FromRaw(kQuarterTurn)); }

Angle Atan2(Fixed y, Fixed x) {
  const uint64_t width = internal::Magnitude(x.raw());
  const uint64_t height = internal::Magnitude(y.raw());
  if ((width | height) == 0) return {};
  uint32_t angle = FirstOctantAngle(std::min(width, height), std::max(width, height));
  angle = MirrorIf(height > width, angle, kQuarterTurn);
  angle = MirrorIf(x < 0, angle, kHalfTurn);
  return Angle::FromRaw(MirrorIf(y < 0, angle, 0));
}

Vec2 Rotate(Vec2 v, Angle angle) {
  const int64_t sine = Sine<kSineFractionBits>(angle.raw());
  const int64_t cosine = Sine<kSineFractionBits>(angle.raw() + kQuarterTurn);
  const auto times = [](Fixed axis, int64_t factor) {
    return Fixed::FromRaw(internal::MulShift(axis.raw(), factor, kSineFractionBits));
  };
  return {times(v.x, cosine) - times(v.y, sine), times(v.x, sine) + times(v.y, cosine)};
}

}  // namespace tactus
