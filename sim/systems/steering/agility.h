// What an agent's Agility allows: how its velocity changes in a tick, and how fast it can go and still stop
// or turn in time.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/systems/steering.h"

namespace tactus::internal {

// A fraction with this many bits that covers 0 to 1 evenly as ticks pass. Adding it before rounding down
// makes changes of less than a last place a tick add up rightly, with no remainder to store.
constexpr int64_t DitherAt(int64_t tick, int bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(tick) * 0x9e37'79b9'7f4a'7c15 >> (64 - bits));
}

// The velocity after one tick of trying to reach `wanted`. An agent at rest turns from `facing`, if it has
// one. No speed may be over a few million.
Vec3 NextVelocity(const Agility& agility, int32_t tick_rate, int64_t tick, Vec3 velocity,
                  std::optional<Angle> facing, Vec3 wanted);

// How an agent brakes and turns, for planning its speed.
class Handling {
 public:
  // `desire` is the share of the agent that the plan gets: with less, the agent responds more slowly.
  Handling(const Agility* agility, TimeSpan tick_length, Fixed desire);

  // The speed to wish for in order to ease to a stop in `distance`, without overshooting.
  Fixed EasingSpeed(Fixed distance) const;
  // The speed from which braking as hard as possible stops it in `distance`.
  Fixed BrakingSpeed(Fixed distance) const;
  // The speed at which a point at `offset` lies well outside its turning circle, as it heads along `forward`.
  Fixed TurningSpeed(Vec3 forward, Vec3 offset) const;

  bool limits_acceleration() const { return acceleration_ > 0; }

 private:
  // Solves distance = speed * delay + speed^2 / (2 * acceleration).
  Fixed SpeedToStop(Fixed distance, Fixed delay) const;

  // In seconds.
  Fixed tick_;
  Fixed lag_;
  // 0 for no limit. The turn rate is in radians a second.
  Fixed acceleration_;
  Fixed turn_rate_;
};

}  // namespace tactus::internal
