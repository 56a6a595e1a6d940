#include "sim/systems/steering/agility.h"

#include <algorithm>

#include "sim/systems/movement/solid.h"

namespace tactus::internal {
namespace {

// NextVelocity works with this many more bits of fraction, since a fast tick can change less than a last
// place.
constexpr int kExtraBits = 16;
constexpr Fixed kMagnified = int64_t{1} << kExtraBits;
// Distances and accelerations count as this at most, which keeps their products in range.
constexpr Fixed kFarthestPlan = 1'000'000'000;

// `forward` at this speed, turned by `angle` towards `wanted`.
Vec3 Turned(const FineUnit& forward, Vec3 wanted, Angle angle, Fixed speed) {
  Vec3 side = wanted - forward * forward.Measure(wanted);
  // Straight back, it turns left, and from straight up or down along x.
  if (forward.Measure(wanted) < 0 && WithinDistance(side, {}, Length(wanted) / 1024))
    side = forward.axes.xy() == Vec2() ? Vec3{1, 0, 0} : Vec3{-forward.axes.y, forward.axes.x, 0};
  const Vec2 turned = Rotate({speed, 0}, angle);
  return forward * turned.x + FineUnit::Along(side) * turned.y;
}

Angle AngleFrom(const FineUnit& forward, Vec3 v) {
  const Fixed ahead = forward.Measure(v);
  return Atan2(Length(v - forward * ahead), ahead);
}

}  // namespace

Vec3 NextVelocity(const Agility& agility, int32_t tick_rate, int64_t tick, Vec3 velocity,
                  std::optional<Angle> facing, Vec3 wanted) {
  const Vec3 from = velocity * kMagnified;
  const Vec3 to = wanted * kMagnified;
  const Fixed response = std::clamp(agility.response, Fixed(), Fixed(tick_rate));
  const auto respond = [&](Fixed gap) {
    return Fixed::FromRaw(MulDiv(gap.raw(), response.raw(), Fixed(tick_rate).raw()));
  };
  const Fixed most = agility.acceleration > 0
                         ? std::min(agility.acceleration, kFarthestPlan) * kMagnified / tick_rate
                         : Fixed::Max();
  Vec3 change = ClampLength({respond(to.x - from.x), respond(to.y - from.y), respond(to.z - from.z)}, most);

  const Fixed degrees = agility.turn_rate / tick_rate;
  if (agility.turn_rate > 0 && degrees < 180 && (velocity != Vec3() || facing)) {
    const FineUnit forward = FineUnit::Along(velocity == Vec3() ? ToVec3(Direction(*facing)) : velocity);
    const Angle limit = Angle::Degrees(degrees);
    // An agent turns only as it moves, so it keeps this share of the wanted speed even to turn right round.
    constexpr int kLeastShare = 8;
    const Fixed speed = forward.Measure(from);
    const Fixed least =
        speed + std::clamp(respond(Length(wanted) * kMagnified / kLeastShare - speed), -most, most);
    const Fixed ahead = forward.Measure(from + change);
    // Most changes are too small to turn it that far in any direction, which saves measuring the angle.
    const bool too_sharp =
        !WithinDistance(change, {}, speed * Sin(limit)) && AngleFrom(forward, from + change) > limit;
    if ((ahead < least || too_sharp) && AngleFrom(forward, to) > limit)
      change = ClampLength(Turned(forward, to, limit, std::max(ahead, least)) - from, most);
  }

  const int64_t dither = DitherAt(tick, kExtraBits);
  const auto rounded = [&](Fixed axis) {
    const Fixed size = Fixed::FromRaw((Abs(axis).raw() + dither) >> kExtraBits);
    return axis < 0 ? -size : size;
  };
  return velocity + Vec3{rounded(change.x), rounded(change.y), rounded(change.z)};
}

Handling::Handling(const Agility* agility, TimeSpan tick_length, Fixed desire)
    : tick_(tick_length.ToSeconds()) {
  constexpr Fixed kDegreesPerRadian = 57.296_fx;
  const Agility limits = agility != nullptr ? *agility : Agility();
  const Fixed response = std::clamp(limits.response, Fixed(), std::min(Agility().response, 1 / tick_));
  lag_ = 1 / std::max(response * std::clamp(desire, Fixed(), Fixed(1)), 0.01_fx);
  acceleration_ = std::clamp(limits.acceleration, Fixed(), kFarthestPlan);
  turn_rate_ = std::clamp(limits.turn_rate, Fixed(), kMaxSteeringRange) / kDegreesPerRadian;
}

Fixed Handling::SpeedToStop(Fixed distance, Fixed delay) const {
  distance = std::clamp(distance, Fixed(), kFarthestPlan);
  if (acceleration_ == 0) return distance / delay;
  return 2 * distance / (delay + Sqrt(delay * delay + 2 * distance / std::max(acceleration_, 0.0001_fx)));
}

Fixed Handling::EasingSpeed(Fixed distance) const {
  // Four times the lag damps the approach critically. An agent that responds within a tick needs only that
  // tick.
  return SpeedToStop(distance, lag_ <= tick_ + Fixed::Epsilon() ? std::max(tick_, 0.5_fx) : 4 * lag_);
}

Fixed Handling::BrakingSpeed(Fixed distance) const { return SpeedToStop(distance, lag_); }

Fixed Handling::TurningSpeed(Vec3 forward, Vec3 offset) const {
  Fixed speed = kFarthestPlan;
  if (acceleration_ == 0 && turn_rate_ == 0) return speed;
  const Vec3 along = Normalize(forward);
  const Vec3 towards = Normalize(offset);
  const Fixed sine = Dot(along, towards) < 0 ? Fixed(1) : Length(Cross(along, towards));
  if (sine == 0) return speed;
  // This is half the radius of the circle that touches its course and passes through the point.
  const Fixed radius = std::min(Length(offset) / (4 * sine), kFarthestPlan);
  if (turn_rate_ > 0) speed = std::min(speed, turn_rate_ * radius);
  if (acceleration_ > 0) speed = std::min(speed, Sqrt(acceleration_) * Sqrt(radius));
  return speed;
}

}  // namespace tactus::internal
