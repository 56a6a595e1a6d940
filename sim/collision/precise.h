#pragma once

#include <compare>
#include <cstdint>

#include "sim/collision/pose.h"
#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "sim/math/wide.h"

namespace tactus::collision {

// Q32.32, for masses and a solver's coefficients: steps of 2e-10 up to about 2e9. It rounds, wraps and
// saturates as Fixed does.
class Precise {
 public:
  static constexpr int kFractionBits = 32;

  constexpr Precise() = default;
  constexpr Precise(int whole) : raw_(int64_t{whole} << kFractionBits) {}
  constexpr explicit Precise(Fixed value) : raw_(value.raw() << (kFractionBits - Fixed::kFractionBits)) {}

  // From and to an integer with another number of fraction bits, up to 32.
  template <int kBits = kFractionBits>
  static constexpr Precise FromBits(int64_t raw) {
    Precise value;
    value.raw_ = raw << (kFractionBits - kBits);
    return value;
  }
  template <int kBits>
  constexpr int64_t ToBits() const {
    return WrappingAdd(raw_, int64_t{1} << (kFractionBits - kBits) >> 1) >> (kFractionBits - kBits);
  }

  static constexpr Precise Ratio(int64_t numerator, int64_t denominator) {
    return FromBits(MulDiv(numerator, int64_t{1} << kFractionBits, denominator));
  }
  static constexpr Precise TwoPi() { return FromBits(26'986'075'409); }
  // Of a count of Angle's units, which can be negative.
  static constexpr Precise Radians(int64_t angle_units) { return FromBits(angle_units) * TwoPi(); }

  constexpr int64_t raw() const { return raw_; }
  constexpr Fixed ToFixed() const { return Fixed::FromRaw(ToBits<Fixed::kFractionBits>()); }
  // From radians.
  constexpr Angle ToAngle() const {
    return Angle::FromRaw(static_cast<uint32_t>((*this * FromBits(683'565'276)).raw_));
  }

  friend constexpr auto operator<=>(Precise, Precise) = default;

  constexpr Precise operator-() const { return FromBits(WrappingSub(0, raw_)); }
  friend constexpr Precise operator+(Precise a, Precise b) { return FromBits(WrappingAdd(a.raw_, b.raw_)); }
  friend constexpr Precise operator-(Precise a, Precise b) { return FromBits(WrappingSub(a.raw_, b.raw_)); }
  friend constexpr Precise operator*(Precise a, Precise b) {
    return FromBits(internal::MulShift(a.raw_, b.raw_, kFractionBits));
  }
  friend constexpr Precise operator/(Precise a, Precise b) { return Ratio(a.raw_, b.raw_); }
  constexpr Precise& operator+=(Precise other) { return *this = *this + other; }
  constexpr Precise& operator-=(Precise other) { return *this = *this - other; }

 private:
  int64_t raw_ = 0;
};

struct Precise2 {
  constexpr Precise2() = default;
  constexpr Precise2(Precise along_x, Precise along_y) : x(along_x), y(along_y) {}
  constexpr explicit Precise2(Vec2 v) : x(v.x), y(v.y) {}
  constexpr explicit Precise2(Unit2 u)
      : x(Precise::FromBits<kUnitBits>(u.x)), y(Precise::FromBits<kUnitBits>(u.y)) {}

  constexpr Vec2 ToFixed() const { return {x.ToFixed(), y.ToFixed()}; }
  // A quarter turn anticlockwise.
  constexpr Precise2 Left() const { return {-y, x}; }

  friend constexpr Precise2 operator+(Precise2 a, Precise2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Precise2 operator-(Precise2 a, Precise2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Precise2 operator*(Precise2 v, Precise s) { return {v.x * s, v.y * s}; }
  friend constexpr Precise2 operator/(Precise2 v, Precise s) { return {v.x / s, v.y / s}; }
  constexpr Precise2& operator+=(Precise2 other) { return *this = *this + other; }
  friend constexpr Precise Dot(Precise2 a, Precise2 b) { return a.x * b.x + a.y * b.y; }
  friend constexpr Precise Cross(Precise2 a, Precise2 b) { return a.x * b.y - a.y * b.x; }

  Precise x, y;
};

}  // namespace tactus::collision
