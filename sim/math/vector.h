// Vectors and boxes of Fixed. The operators follow Fixed's rules axis by axis. The functions round
// once, hold over the whole range and saturate. A Vec3 with z = 0 gives exactly the Vec2 result.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/math/fixed.h"
#include "sim/math/root.h"
#include "sim/math/wide.h"

namespace tactus {

struct Vec2 {
  Fixed x, y;

  friend constexpr bool operator==(Vec2, Vec2) = default;
  constexpr Vec2 operator-() const { return {-x, -y}; }
  friend constexpr Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec2 operator*(Vec2 v, Fixed s) { return {v.x * s, v.y * s}; }
  friend constexpr Vec2 operator*(Fixed s, Vec2 v) { return v * s; }
  friend constexpr Vec2 operator/(Vec2 v, Fixed s) { return {v.x / s, v.y / s}; }
  constexpr Vec2& operator+=(Vec2 other) { return *this = *this + other; }
  constexpr Vec2& operator-=(Vec2 other) { return *this = *this - other; }
  constexpr Vec2& operator*=(Fixed s) { return *this = *this * s; }
  constexpr Vec2& operator/=(Fixed s) { return *this = *this / s; }
};

// z is up.
struct Vec3 {
  Fixed x, y, z;

  constexpr Vec2 xy() const { return {x, y}; }

  friend constexpr bool operator==(Vec3, Vec3) = default;
  constexpr Vec3 operator-() const { return {-x, -y, -z}; }
  friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vec3 operator*(Vec3 v, Fixed s) { return {v.x * s, v.y * s, v.z * s}; }
  friend constexpr Vec3 operator*(Fixed s, Vec3 v) { return v * s; }
  friend constexpr Vec3 operator/(Vec3 v, Fixed s) { return {v.x / s, v.y / s, v.z / s}; }
  constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
  constexpr Vec3& operator-=(Vec3 other) { return *this = *this - other; }
  constexpr Vec3& operator*=(Fixed s) { return *this = *this * s; }
  constexpr Vec3& operator/=(Fixed s) { return *this = *this / s; }
};

constexpr Vec3 ToVec3(Vec2 v, Fixed z = 0) { return {v.x, v.y, z}; }

namespace internal {

// An exact sum of up to three products, which would overflow a signed 128-bit integer.
class ProductSum {
 public:
  constexpr ProductSum& Add(Fixed a, Fixed b) { return Include(a, b, (a < 0) != (b < 0)); }
  constexpr ProductSum& Subtract(Fixed a, Fixed b) { return Include(a, b, (a < 0) == (b < 0)); }

  constexpr Fixed Total() const {
    const bool negative = losses_ > gains_;
    const Uint128 size = negative ? losses_ - gains_ : gains_ - losses_;
    return Fixed::FromRaw(Saturate(ShiftRounded(size, Fixed::kFractionBits), negative));
  }

 private:
  constexpr ProductSum& Include(Fixed a, Fixed b, bool negative) {
    const Uint128 product = Product(Magnitude(a.raw()), Magnitude(b.raw()));
    gains_ = gains_ + (negative ? Uint128{0} : product);
    losses_ = losses_ + (negative ? product : Uint128{0});
    return *this;
  }

  Uint128 gains_ = 0;
  Uint128 losses_ = 0;
};

// The unsigned raw distances between two points along each axis.
struct Gaps {
  constexpr Gaps(Vec3 a, Vec3 b)
      : x(Gap(a.x.raw(), b.x.raw())), y(Gap(a.y.raw(), b.y.raw())), z(Gap(a.z.raw(), b.z.raw())) {}

  // As many bits wide as the largest gap.
  constexpr uint64_t Bits() const { return x | y | z; }
  // Fits while no gap exceeds 2^63.
  constexpr Uint128 SumOfSquares() const { return Product(x, x) + Product(y, y) + Product(z, z); }

  uint64_t x, y, z;
};

// Below this raw size (32,768 units) a sum of three squares fits 64 bits.
inline constexpr int kOrdinaryBits = 31;

Fixed WideLength(const Gaps& gaps);

}  // namespace internal

constexpr Fixed Dot(Vec3 a, Vec3 b) {
  return internal::ProductSum().Add(a.x, b.x).Add(a.y, b.y).Add(a.z, b.z).Total();
}
constexpr Fixed Dot(Vec2 a, Vec2 b) { return Dot(ToVec3(a), ToVec3(b)); }

// Positive when b points anticlockwise of a.
constexpr Fixed Cross(Vec2 a, Vec2 b) {
  return internal::ProductSum().Add(a.x, b.y).Subtract(a.y, b.x).Total();
}
constexpr Vec3 Cross(Vec3 a, Vec3 b) {
  return {Cross(Vec2{a.y, a.z}, Vec2{b.y, b.z}), Cross(Vec2{a.z, a.x}, Vec2{b.z, b.x}),
          Cross(a.xy(), b.xy())};
}

// Saturates from a length of about 11.8 million; WithinDistance compares without that limit.
constexpr Fixed LengthSquared(Vec3 v) { return Dot(v, v); }
constexpr Fixed LengthSquared(Vec2 v) { return Dot(v, v); }

inline Fixed Distance(Vec3 a, Vec3 b) {
  const internal::Gaps gaps(a, b);
  if (gaps.Bits() >> internal::kOrdinaryBits != 0) return internal::WideLength(gaps);
  return Fixed::FromRaw(static_cast<int64_t>(internal::NearestRoot(internal::Low(gaps.SumOfSquares()))));
}
inline Fixed Distance(Vec2 a, Vec2 b) { return Distance(ToVec3(a), ToVec3(b)); }

inline Fixed Length(Vec3 v) { return Distance(v, Vec3{}); }
inline Fixed Length(Vec2 v) { return Length(ToVec3(v)); }

// Whether the true distance, not the rounded one, is at most `radius`.
constexpr bool WithinDistance(Vec3 a, Vec3 b, Fixed radius) {
  const internal::Gaps gaps(a, b);
  const auto reach = static_cast<uint64_t>(radius.raw());
  if ((gaps.Bits() | reach) >> internal::kOrdinaryBits == 0) [[likely]]
    return gaps.x * gaps.x + gaps.y * gaps.y + gaps.z * gaps.z <= reach * reach;
  return (gaps.Bits() | reach) >> 63 == 0 && gaps.SumOfSquares() <= internal::Product(reach, reach);
}
constexpr bool WithinDistance(Vec2 a, Vec2 b, Fixed radius) {
  return WithinDistance(ToVec3(a), ToVec3(b), radius);
}

// The direction of v at another length. Zero stays zero, and a negative length reverses v.
Vec3 WithLength(Vec3 v, Fixed length);
Vec2 WithLength(Vec2 v, Fixed length);

inline Vec3 Normalize(Vec3 v) { return WithLength(v, 1); }
inline Vec2 Normalize(Vec2 v) { return WithLength(v, 1); }

// Shortens v to `max` if it is longer; rounding can leave it a last place over. A negative `max` is 0.
inline Vec3 ClampLength(Vec3 v, Fixed max) {
  return WithinDistance(v, Vec3{}, max) ? v : WithLength(v, std::max(max, Fixed{}));
}
inline Vec2 ClampLength(Vec2 v, Fixed max) {
  return WithinDistance(v, Vec2{}, max) ? v : WithLength(v, std::max(max, Fixed{}));
}

constexpr Vec2 Lerp(Vec2 from, Vec2 to, Fixed t) { return {Lerp(from.x, to.x, t), Lerp(from.y, to.y, t)}; }
constexpr Vec3 Lerp(Vec3 from, Vec3 to, Fixed t) {
  return ToVec3(Lerp(from.xy(), to.xy(), t), Lerp(from.z, to.z, t));
}

// Aligned with the axes. Its faces belong to it.
struct Box {
  Vec3 min, max;

  friend constexpr bool operator==(const Box&, const Box&) = default;

  constexpr bool Contains(Vec3 p) const {
    return min.x <= p.x && p.x <= max.x && min.y <= p.y && p.y <= max.y && min.z <= p.z && p.z <= max.z;
  }
  // The nearest point of the box. On an axis where max < min, min wins.
  constexpr Vec3 Clamp(Vec3 p) const {
    const auto clamp = [](Fixed value, Fixed low, Fixed high) {
      return std::max(std::min(value, high), low);
    };
    return {clamp(p.x, min.x, max.x), clamp(p.y, min.y, max.y), clamp(p.z, min.z, max.z)};
  }
};

}  // namespace tactus
