// Angles and trigonometry. Zero points along +x, and angles grow anticlockwise, towards +y.
#pragma once

#include <compare>
#include <cstdint>

#include "sim/math/arc_tangent.h"
#include "sim/math/fixed.h"
#include "sim/math/pi.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus {

// A count of 1/2^32 turns, so whole turns wrap away exactly. Angles order from 0 up to a full turn.
class Angle {
 public:
  static constexpr int64_t kUnitsPerTurn = int64_t{1} << 32;

  constexpr Angle() = default;

  static constexpr Angle FromRaw(uint32_t raw) {
    Angle angle;
    angle.raw_ = raw;
    return angle;
  }
  static constexpr Angle Degrees(Fixed degrees) {
    return Wrap(MulDiv(degrees.raw() % kRawDegreesPerTurn, kUnitsPerTurn, kRawDegreesPerTurn));
  }
  static constexpr Angle Turns(Fixed turns) { return Wrap((turns * (kUnitsPerTurn / Fixed::kRawOne)).raw()); }
  static constexpr Angle Radians(Fixed radians) {
    const auto turns = internal::RadiansToTurns(internal::Magnitude(radians.raw()));
    const uint64_t units = internal::Low(internal::ShiftRounded(turns, 32 + Fixed::kFractionBits));
    return Wrap(internal::WithSign(units, radians < 0));
  }

  constexpr uint32_t raw() const { return raw_; }
  // At least 0 and less than 360.
  constexpr Fixed ToDegrees() const {
    return Fixed::FromRaw(MulDiv(raw_, kRawDegreesPerTurn, kUnitsPerTurn) % kRawDegreesPerTurn);
  }

  friend constexpr auto operator<=>(Angle, Angle) = default;

  constexpr Angle operator-() const { return FromRaw(0 - raw_); }
  friend constexpr Angle operator+(Angle a, Angle b) { return FromRaw(a.raw_ + b.raw_); }
  friend constexpr Angle operator-(Angle a, Angle b) { return FromRaw(a.raw_ - b.raw_); }
  constexpr Angle& operator+=(Angle other) { return *this = *this + other; }
  constexpr Angle& operator-=(Angle other) { return *this = *this - other; }

 private:
  static constexpr int64_t kRawDegreesPerTurn = 360 * Fixed::kRawOne;

  static constexpr Angle Wrap(int64_t units) { return FromRaw(static_cast<uint32_t>(units)); }

  uint32_t raw_ = 0;
};

// In raw units, positive anticlockwise. Exactly half a turn counts as clockwise.
constexpr int32_t ShortestTurn(Angle from, Angle to) { return static_cast<int32_t>((to - from).raw()); }

// Goes the short way round.
constexpr Angle Lerp(Angle from, Angle to, Fixed t) {
  return from + Angle::FromRaw(static_cast<uint32_t>((Fixed::FromRaw(ShortestTurn(from, to)) * t).raw()));
}

// Within one last place, exact at the quarter turns, and exactly symmetric.
Fixed Sin(Angle angle);
Fixed Cos(Angle angle);

// The angle of (x, y) within one last place, exact on the axes and diagonals. Atan2(0, 0) is 0.
inline Angle Atan2(Fixed y, Fixed x) {
  const uint64_t fine = internal::FullCircleAngle(y.raw(), x.raw());
  return Angle::FromRaw(static_cast<uint32_t>((fine + (uint64_t{1} << 31)) >> 32));
}

// The unit vector at an angle, and the angle of a vector.
inline Vec2 Direction(Angle angle) { return {Cos(angle), Sin(angle)}; }
inline Angle Heading(Vec2 v) { return Atan2(v.y, v.x); }

// Within a last place plus two millionths of the length, and exact for quarter turns. Wraps like +.
Vec2 Rotate(Vec2 v, Angle angle);

}  // namespace tactus
