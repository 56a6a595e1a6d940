#include "sim/math/angle.h"

#include <algorithm>
#include <array>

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

}  // namespace

Fixed Sin(Angle angle) { return Fixed::FromRaw(Sine<Fixed::kFractionBits>(angle.raw())); }
Fixed Cos(Angle angle) { return Sin(angle + Angle::FromRaw(kQuarterTurn)); }

Vec2 Rotate(Vec2 v, Angle angle) {
  const int64_t sine = Sine<kSineFractionBits>(angle.raw());
  const int64_t cosine = Sine<kSineFractionBits>(angle.raw() + kQuarterTurn);
  const auto times = [](Fixed axis, int64_t factor) {
    return Fixed::FromRaw(internal::MulShift(axis.raw(), factor, kSineFractionBits));
  };
  return {times(v.x, cosine) - times(v.y, sine), times(v.x, sine) + times(v.y, cosine)};
}

}  // namespace tactus
