#include "sim/math/vector.h"

#include <bit>

namespace tactus {
namespace {

using internal::Gaps;
using internal::kOrdinaryBits;
using internal::Magnitude;

// Up to this raw length (2,048 units) a 31-bit root adds at most 1/16 of a last place of error.
constexpr int kOrdinaryLengthBits = 27;

// Enlarges a vector until its longest axis is `bits` wide, so that its rounded length has that
// many good bits even if it started as a single last place.
Gaps Enlarge(Gaps gaps, int bits) {
  const int shift = std::max(bits - static_cast<int>(std::bit_width(gaps.Bits())), 0);
  gaps.x <<= shift;
  gaps.y <<= shift;
  gaps.z <<= shift;
  return gaps;
}

Vec3 WideWithLength(Vec3 v, Fixed length) {
  const Gaps axes = Enlarge(Gaps(v, {}), 63);
  const uint64_t root = internal::NearestWideRoot(axes.SumOfSquares());
  const auto rescale = [&](uint64_t size, Fixed axis) {
    const auto scaled = internal::DivideRounded(internal::Product(size, Magnitude(length.raw())), root);
    return Fixed::FromRaw(internal::Saturate(scaled, (axis < 0) != (length < 0)));
  };
  return {rescale(axes.x, v.x), rescale(axes.y, v.y), rescale(axes.z, v.z)};
}

// A template, so that the flat version does no arithmetic for z.
template <bool kFlat>
Vec3 Rescale(Vec2 xy, Fixed z, Fixed length) {
  const Vec3 v = ToVec3(xy, kFlat ? Fixed{} : z);
  const Gaps gaps(v, {});
  const auto target = static_cast<uint64_t>(length.raw());
  if (gaps.Bits() == 0) return {};
  if ((gaps.Bits() >> kOrdinaryBits | target >> kOrdinaryLengthBits) != 0) return WideWithLength(v, length);

  const Gaps axes = Enlarge(gaps, kOrdinaryBits);
  const uint64_t root = internal::NearestRoot(internal::Low(axes.SumOfSquares()));
  const auto rescale = [&](uint64_t size, Fixed axis) {
    return Fixed::FromRaw(internal::WithSign((size * target + root / 2) / root, axis < 0));
  };
  return {rescale(axes.x, v.x), rescale(axes.y, v.y), kFlat ? Fixed{} : rescale(axes.z, v.z)};
}

}  // namespace

Fixed internal::WideLength(const Gaps& gaps) {
  if (gaps.Bits() >> 63 != 0) return Fixed::Max();
  return Fixed::FromRaw(Saturate(NearestWideRoot(gaps.SumOfSquares()), false));
}

Vec2 WithLength(Vec2 v, Fixed length) { return Rescale<true>(v, 0, length).xy(); }

Vec3 WithLength(Vec3 v, Fixed length) {
  return v.z == 0 ? ToVec3(WithLength(v.xy(), length)) : Rescale<false>(v.xy(), v.z, length);
}

}  // namespace tactus
