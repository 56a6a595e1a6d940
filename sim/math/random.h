// Seeded random numbers that are the same on every machine, which <random>'s distributions are not.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "sim/math/angle.h"
#include "sim/math/fixed.h"
#include "sim/math/vector.h"

namespace tactus {

// Blackman and Vigna's xoshiro256**, seeded through SplitMix64. Not for secrets.
// Draw in separate statements: the order in which a call's arguments are evaluated is unspecified.
class Random {
 public:
  using State = std::array<uint64_t, 4>;

  explicit Random(uint64_t seed = 0) : Random(seed, 0) {}
  // Every pair starts a different sequence.
  Random(uint64_t seed, uint64_t stream);

  // Empty for all zeros, the one state that a generator never reaches or leaves.
  static std::optional<Random> FromState(State state);
  const State& state() const { return state_; }

  friend bool operator==(const Random&, const Random&) = default;

  uint64_t NextU64() {
    const uint64_t result = std::rotl(state_[1] * 5, 7) * 9;
    const uint64_t shifted = state_[1] << 17;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = std::rotl(state_[3], 45);
    return result;
  }

  // From 0 to n - 1 without bias. For n of 0 or 1 it gives 0 and draws nothing.
  uint64_t Below(uint64_t n);
  // Both ends are included. If high <= low these give low and draw nothing.
  int64_t IntBetween(int64_t low, int64_t high);
  Fixed Between(Fixed low, Fixed high) { return Fixed::FromRaw(IntBetween(low.raw(), high.raw())); }

  // Never true at 0 or below, always at 1 or above. Draws once whatever the probability.
  bool Chance(Fixed probability);

  Angle NextAngle() { return Angle::FromRaw(static_cast<uint32_t>(NextU64() >> 32)); }
  // Unit vectors, uniform on the circle and on the sphere.
  Vec2 Direction2() { return Direction(NextAngle()); }
  Vec3 Direction3();
  // Draws nothing for an axis with no extent.
  Vec3 Inside(const Box& box);

 private:
  State state_ = {};
};

}  // namespace tactus
