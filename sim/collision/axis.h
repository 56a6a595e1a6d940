// Products of coordinates with no rounding, and directions fine enough to decide which side a point is on.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>

#include "sim/collision/distance.h"
#include "sim/math/root.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus::collision {

// A signed integer of 128 bits, which wraps.
class Wide {
 public:
  constexpr Wide() = default;
  constexpr explicit Wide(uint64_t value) : bits_(value) {}
  static constexpr Wide Product(Fixed a, Fixed b) {
    return FromBits(internal::SignedProduct(a.raw(), b.raw()));
  }

  constexpr bool negative() const { return internal::High(bits_) >> 63 != 0; }
  constexpr internal::Uint128 magnitude() const { return negative() ? (-*this).bits_ : bits_; }

  friend constexpr bool operator==(Wide, Wide) = default;
  friend constexpr bool operator<(Wide a, Wide b) { return (a - b).negative(); }
  friend constexpr bool operator>(Wide a, Wide b) { return b < a; }
  friend constexpr bool operator<=(Wide a, Wide b) { return !(b < a); }
  friend constexpr bool operator>=(Wide a, Wide b) { return !(a < b); }
  constexpr Wide operator-() const { return Wide() - *this; }
  friend constexpr Wide operator+(Wide a, Wide b) { return FromBits(a.bits_ + b.bits_); }
  friend constexpr Wide operator-(Wide a, Wide b) { return FromBits(a.bits_ - b.bits_); }

 private:
  static constexpr Wide FromBits(internal::Uint128 bits) {
    Wide value;
    value.bits_ = bits;
    return value;
  }

  internal::Uint128 bits_ = 0;
};

constexpr Wide WideDot(Vec3 a, Vec3 b) {
  return Wide::Product(a.x, b.x) + Wide::Product(a.y, b.y) + Wide::Product(a.z, b.z);
}
constexpr Wide WideCross(Vec2 a, Vec2 b) { return Wide::Product(a.x, b.y) - Wide::Product(a.y, b.x); }

// How many bits the two numbers need, of which the first is the high half.
constexpr int WideBitWidth(uint64_t high, uint64_t low) {
  return static_cast<int>(high != 0 ? 64 + std::bit_width(high) : std::bit_width(low));
}

// A share of a whole, from 0 to kWholeShare. It finds any last place of a step of any length.
using Share = int64_t;
inline constexpr int kShareBits = 60;
inline constexpr Share kWholeShare = Share{1} << kShareBits;

// part / whole, rounded down and kept between 0 and 1.
constexpr Share ShareOf(Wide part, Wide whole) {
  if (part <= Wide()) return 0;
  if (part >= whole) return kWholeShare;
  const int shift = WideBitWidth(0, internal::High(whole.magnitude()));
  return static_cast<Share>(
      internal::Low(((part.magnitude() >> shift) << kShareBits) / internal::Low(whole.magnitude() >> shift)));
}

constexpr Vec3 Portion(Vec3 v, Share share) {
  const auto of = [&](Fixed x) { return Fixed::FromRaw(internal::MulShift(x.raw(), share, kShareBits)); };
  return {of(v.x), of(v.y), of(v.z)};
}

// A direction, as a vector whose longest side has kBits bits, or zero. Making one takes no root or division,
// and loses nothing of a vector that had no more bits.
class Axis {
 public:
  static constexpr int kBits = 60;

  constexpr Axis() = default;
  static constexpr Axis Along(Vec3 v) {
    const Fixed one = Fixed::Epsilon();
    return {Wide::Product(v.x, one), Wide::Product(v.y, one), Wide::Product(v.z, one)};
  }
  // That of the cross product.
  static constexpr Axis Across(Vec3 a, Vec3 b) {
    return {WideCross({a.y, a.z}, {b.y, b.z}), WideCross({a.z, a.x}, {b.z, b.x}), WideCross(a.xy(), b.xy())};
  }

  constexpr Vec3 vector() const { return vector_; }
  constexpr bool is_zero() const { return vector_ == Vec3(); }
  constexpr Axis operator-() const {
    Axis opposite;
    opposite.vector_ = -vector_;
    return opposite;
  }

  // How far `v` goes this way, times the vector's length.
  constexpr Wide Project(Vec3 v) const { return WideDot(vector_, v); }
  // The projection of between a half of a last place and a whole one.
  constexpr Wide Slack() const {
    const Fixed longest = std::max({Abs(vector_.x), Abs(vector_.y), Abs(vector_.z)});
    return Wide(static_cast<uint64_t>(longest.raw() - longest.raw() / 8));
  }

 private:
  constexpr Axis(Wide x, Wide y, Wide z) {
    using internal::High, internal::Low;
    const internal::Uint128 a = x.magnitude(), b = y.magnitude(), c = z.magnitude();
    const int excess = WideBitWidth(High(a) | High(b) | High(c), Low(a) | Low(b) | Low(c)) - kBits;
    const auto fit = [&](internal::Uint128 size, bool negative) {
      return Fixed::FromRaw(
          internal::WithSign(excess > 0 ? Low(size >> excess) : Low(size) << -excess, negative));
    };
    vector_ = {fit(a, x.negative()), fit(b, y.negative()), fit(c, z.negative())};
  }

  Vec3 vector_;
};

// Converts between lengths and the projections on an axis, which must not be zero. It is good to 30 bits.
class Ruler {
 public:
  explicit Ruler(const Axis& axis)
      : coarse_{Coarse(axis.vector().x), Coarse(axis.vector().y), Coarse(axis.vector().z)},
        length_(static_cast<int64_t>(
            internal::NearestRoot(internal::Low(WideDot(coarse_, coarse_).magnitude())))) {}

  Fixed LengthOf(Wide projection) const {
    const auto size =
        internal::DivideRounded(projection.magnitude() >> kShift, static_cast<uint64_t>(length_));
    return Fixed::FromRaw(internal::Saturate(size, projection.negative()));
  }
  Wide ProjectionOf(Fixed length) const { return Wide::Product(length, Fixed::FromRaw(length_ << kShift)); }
  Unit3 unit() const {
    const auto part = [&](Fixed x) { return static_cast<int32_t>(MulDiv(x.raw(), kUnitOne, length_)); };
    return {part(coarse_.x), part(coarse_.y), part(coarse_.z)};
  }

 private:
  static constexpr int kShift = Axis::kBits - internal::kOrdinaryBits;

  static constexpr Fixed Coarse(Fixed x) { return Fixed::FromRaw(x.raw() / (int64_t{1} << kShift)); }

  Vec3 coarse_;
  int64_t length_;
};

}  // namespace tactus::collision
