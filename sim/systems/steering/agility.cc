#include "sim/systems/steering/agility.h"

#include <algorithm>

#include "sim/systems/movement/solid.h"

namespace tactus::internal {

Vec3 WithinAgility(const Agility& agility, TimeSpan tick_length, Vec3 velocity, std::optional<Angle> facing,
                   Vec3 next) {
  if (agility.acceleration > 0) {
    const Fixed most = std::max(Over(agility.acceleration, tick_length), Fixed::Epsilon());
    next = velocity + ClampLength(next - velocity, most);
  }
  const Fixed degrees = Over(agility.turn_rate, tick_length);
  if (agility.turn_rate <= 0 || degrees >= 180 || (velocity == Vec3() && !facing)) return next;

  const FineUnit forward = FineUnit::Along(velocity == Vec3() ? ToVec3(Direction(*facing)) : velocity);
  const Fixed ahead = forward.Measure(next);
  Vec3 side = next - forward * ahead;
  if (Atan2(Length(side), ahead) <= Angle::Degrees(degrees)) return next;
  // Straight back, it turns left, and from straight up or down along x.
  if (WithinDistance(side, {}, Fixed::FromRaw(64))) {
    side = forward.axes.xy() == Vec2() ? Vec3{1, 0, 0} : Vec3{-forward.axes.y, forward.axes.x, 0};
  }
  // Keeping the length while narrowing the angle only brings it nearer to `velocity`.
  const Vec2 turned = Rotate({Length(next), 0}, Angle::Degrees(degrees));
  return forward * turned.x + FineUnit::Along(side) * turned.y;
}

}  // namespace tactus::internal
