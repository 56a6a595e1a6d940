// Directions and placements, finer than Fixed can hold them.
#pragma once

#include <cstdint>

#include "sim/math/angle.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus::collision {

// Unit vectors, and fractions from 0 to 1, have 30 fraction bits. So the far end of a shape of 10,000 units
// strays by less than a last place of Fixed.
inline constexpr int kUnitBits = 30;
inline constexpr int32_t kUnitOne = 1 << kUnitBits;

// `length` times a fraction, or times an axis of a unit vector.
constexpr Fixed Scaled(Fixed length, int32_t fraction) {
  return Fixed::FromRaw(internal::MulShift(length.raw(), fraction, kUnitBits));
}
constexpr Vec2 Scaled(Vec2 v, int32_t fraction) { return {Scaled(v.x, fraction), Scaled(v.y, fraction)}; }
constexpr Vec3 Scaled(Vec3 v, int32_t fraction) {
  return ToVec3(Scaled(v.xy(), fraction), Scaled(v.z, fraction));
}

// A direction in the plane. It is also the rotation that takes +x there.
struct Unit2 {
  // Zero gives +x.
  static Unit2 Along(Vec2 v) {
    return v == Vec2() ? Unit2() : FromRaw(WithLength(v, Fixed::FromRaw(kUnitOne)));
  }
  static Unit2 At(Angle angle) {
    if (angle == Angle()) return {};
    // Interpolated sines leave it a millionth short, which a shape's far end would show. One step of Newton's
    // method mends that.
    const Unit2 rough = FromRaw(Rotate({Fixed::FromRaw(kUnitOne), 0}, angle));
    const Unit2 stretch{kUnitOne + (kUnitOne - rough.Cosine(rough)) / 2, 0};
    return stretch.Turn(rough);
  }

  friend constexpr bool operator==(Unit2, Unit2) = default;
  constexpr Unit2 operator-() const { return {-x, -y}; }
  constexpr Vec2 operator*(Fixed length) const { return {Scaled(length, x), Scaled(length, y)}; }

  // A quarter turn anticlockwise.
  constexpr Unit2 Left() const { return {-y, x}; }
  constexpr Unit2 Inverse() const { return {x, -y}; }

  // How far `v` goes this way.
  constexpr Fixed Measure(Vec2 v) const {
    const int64_t across = v.x.raw();
    const int64_t up = v.y.raw();
    if (across != static_cast<int32_t>(across) || up != static_cast<int32_t>(up)) [[unlikely]]
      return Scaled(v.x, x) + Scaled(v.y, y);
    const int64_t sum = across * x + up * y;
    return Fixed::FromRaw((sum + kUnitOne / 2 + (sum >> 63)) >> kUnitBits);
  }
  // The cosine of the angle between the two, as a fraction.
  constexpr int32_t Cosine(Unit2 other) const {
    return static_cast<int32_t>((int64_t{x} * other.x + int64_t{y} * other.y + kUnitOne / 2) >> kUnitBits);
  }

  constexpr Vec2 Turn(Vec2 v) const { return {Inverse().Measure(v), Inverse().Left().Measure(v)}; }
  constexpr Vec3 Turn(Vec3 v) const { return ToVec3(Turn(v.xy()), v.z); }
  constexpr Unit2 Turn(Unit2 u) const { return {Inverse().Cosine(u), Inverse().Left().Cosine(u)}; }

  int32_t x = kUnitOne;
  int32_t y = 0;

 private:
  static constexpr Unit2 FromRaw(Vec2 v) {
    return {static_cast<int32_t>(v.x.raw()), static_cast<int32_t>(v.y.raw())};
  }
};

// Where a shape is. It turns about z alone: any tilt is part of the shape.
struct Pose {
  friend constexpr bool operator==(const Pose&, const Pose&) = default;

  constexpr Vec3 ToWorld(Vec3 local) const { return position + turn.Turn(local); }
  constexpr Vec2 ToWorld(Vec2 local) const { return position.xy() + turn.Turn(local); }
  constexpr Vec3 ToLocal(Vec3 world) const { return turn.Inverse().Turn(world - position); }

  Vec3 position;
  Unit2 turn;
};

}  // namespace tactus::collision
