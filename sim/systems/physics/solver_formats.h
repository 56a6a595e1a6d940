// The numbers of the solver. docs/physics.md gives their ranges, and why they were chosen.
//
// Nothing in the solver has the unit of a mass, so 32 bits serve bodies of any weight and size:
// - An impulse is the change that it makes in the speed between its two bodies' centres.
// - Each body takes its share of that change: the other's part of their total mass.
// - A body's spin is the speed at its radius of gyration, and a lever arm is in units of that radius.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/collision/precise.h"

namespace tactus::internal {

// Fraction bits.
inline constexpr int kSpeedBits = 19;    // Speeds and impulses, up to 4,096.
inline constexpr int kTravelBits = 20;   // How far a body has moved in this tick, up to 2,048.
inline constexpr int kArmBits = 26;      // Normals and lever arms, up to 32.
inline constexpr int kInertiaBits = 20;  // Effective masses and their inverses, up to 2,048.
inline constexpr int kInverseRadiusBits = 22;

// A value for each of a body's three freedoms. It fills a vector register's 16 bytes.
struct alignas(16) Freedoms {
  int32_t x = 0, y = 0, turn = 0, unused = 0;
};

// Within plus and minus `limit`. A value that a system has set can be anything.
constexpr collision::Precise Within(collision::Precise value, collision::Precise limit) {
  return std::clamp(value, -limit, limit);
}
constexpr collision::Precise Within(Fixed value, Fixed limit) {
  return collision::Precise(std::clamp(value, -limit, limit));
}

// To `kBits` fraction bits, and within plus and minus `limit`.
template <int kBits>
constexpr int32_t Narrowed(collision::Precise value, collision::Precise limit) {
  return static_cast<int32_t>(Within(value, limit).ToBits<kBits>());
}

// By slot. The first slots are the awake bodies. The rest stand in for what is not dynamic, each for one
// joint, one contact or one group of them, so that no two threads share one.
struct SolverBodies {
  size_t size() const { return velocities.size(); }
  // New slots are at rest, and stay so.
  void Resize(size_t slots) {
    for (auto* values : {&frames, &velocities, &free_velocities, &accelerations, &travels})
      values->resize(slots);
    retentions.resize(slots, {collision::kUnitOne, collision::kUnitOne, collision::kUnitOne, 0});
  }

  // The low bits of the centre of mass, and the inverse of the radius of gyration: 0 if it cannot turn.
  std::vector<Freedoms> frames;
  std::vector<Freedoms> velocities;
  // What they would be had no contact acted in this substep.
  std::vector<Freedoms> free_velocities;
  // For each substep: the speed that is added, and then the fraction that is kept.
  std::vector<Freedoms> accelerations;
  std::vector<Freedoms> retentions;
  std::vector<Freedoms> travels;
};

// A constraint as a damped spring, integrated implicitly over one substep. The method is Erin Catto's, from
// "Solver2D" and "Soft Constraints".
struct Softness {
  Softness() = default;
  Softness(collision::Precise hertz, collision::Precise damping_ratio, collision::Precise substep) {
    const collision::Precise frequency = collision::Precise::TwoPi() * hertz;
    const collision::Precise damping = damping_ratio * 2 + substep * frequency;
    const collision::Precise stiffness = substep * frequency * damping;
    bias_rate = frequency / damping;
    scale = stiffness / (stiffness + 1);
  }

  // The speed that is asked for, for each unit of error.
  collision::Precise bias_rate;
  // The part of a rigid constraint's impulse that it gives.
  collision::Precise scale = 1;
};

// The fastest that an overlap or a joint's error is pushed out, in units a second.
inline constexpr int kMaxPushSpeed = 3;

// How a tick is cut up.
struct Substeps {
  Substeps(int32_t ticks_a_second, int32_t substeps)
      : tick_rate(ticks_a_second),
        count(substeps),
        rate(tick_rate * count),
        length(collision::Precise::Ratio(1, rate)) {}

  int32_t tick_rate;
  int32_t count;
  // In a second, and in seconds.
  int32_t rate;
  collision::Precise length;
};

}  // namespace tactus::internal
