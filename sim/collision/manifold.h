// The narrow phase in 2 dimensions: where two convex parts touch, or nearly do.
//
// Lengths here are raw Fixed in 32 bits. Positions keep only their low 32 bits, so the difference of two that
// are near is exact anywhere in the world.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/collision/pose.h"
#include "sim/collision/shape.h"

namespace tactus::collision {

// Parts that are this near are in contact. So the solver can stop them before they overlap, and a resting
// contact does not flicker.
inline constexpr Fixed kContactMargin = 0.02_fx;

constexpr int32_t LowBits(Fixed length) { return static_cast<int32_t>(length.raw()); }
// The inverse, for a coordinate within 32,768 units of `near`.
constexpr Fixed NearestWithLowBits(int32_t bits, Fixed near) {
  return near + Fixed::FromRaw(static_cast<int32_t>(int64_t{bits} - LowBits(near)));
}

struct alignas(16) Manifold {
  static constexpr int32_t kFarApart = 1 << 29;

  bool in_contact() const { return std::min(first_gap, second_gap) <= kContactMargin.raw(); }
  bool has_two_points() const { return second_gap != kFarApart; }

  // From the first part towards the second.
  Unit2 normal;
  // The first point, on the surface of the first part.
  int32_t x = 0, y = 0;
  // The second point lies this far to the left of the normal.
  int32_t spread = 0;
  // At each point. Negative where they overlap.
  int32_t first_gap = kFarApart;
  int32_t second_gap = kFarApart;
  int32_t unused = 0;
};

// Which kernels can take a part.
enum class Form : uint8_t {
  kCircle,
  kBox,      // Or a segment. Its corners are sharp.
  kRounded,  // A capsule, or a box with a radius.
  kOther,    // A polygon, or too large for 32 bits.
};
Form FormOf(const Shape& shape, const Part& part);

// A part of any form but kOther, at its place.
struct alignas(16) PlacedRectangle {
  PlacedRectangle() = default;
  PlacedRectangle(const Rectangle& core, Fixed core_radius, const Pose& pose)
      : half_width(LowBits(core.half_size.x)),
        half_height(LowBits(core.half_size.y)),
        radius(LowBits(core_radius)) {
    const Vec2 center = core.center == Vec2() ? pose.position.xy() : pose.ToWorld(core.center);
    x = LowBits(center.x);
    y = LowBits(center.y);
    if (core.half_size != Vec2()) turn = core.turn == Unit2() ? pose.turn : pose.turn.Turn(core.turn);
  }

  int32_t x = 0, y = 0;
  Unit2 turn;
  int32_t half_width = 0, half_height = 0, radius = 0, unused = 0;
};

// The bounds of the two must be within kContactMargin of each other.
struct RectanglePair {
  PlacedRectangle first, second;
  Manifold manifold;
};

// Each fills the manifolds of `count` pairs. It may also read and write those after them, up to a multiple of
// kMaxLanes.
struct ManifoldKernels {
  using Kernel = void (*)(RectanglePair* pairs, size_t count);

  Kernel two_boxes;
  Kernel circle_first;
  Kernel circle_second;
};
const ManifoldKernels& ManifoldKernelsFor(bool simd);

// For any two parts. It is several times slower than a kernel.
Manifold Collide(const Shape& first, const Part& first_part, const Pose& first_pose, const Shape& second,
                 const Part& second_part, const Pose& second_pose);

// Of two faces that part the shapes about equally well, the second shape's is taken. That keeps the choice
// from flickering, and gives a body the normal of the floor that it rests on.
inline constexpr Fixed kFacePreference = 0.0005_fx;

}  // namespace tactus::collision
