#include "sim/systems/shuttle.h"

#include <algorithm>
#include <cstdint>

#include "sim/collision/pose.h"
#include "sim/ecs/entity_check.h"
#include "sim/systems/builtin_parts.h"
#include "sim/systems/rigid_body.h"

namespace tactus {
namespace builtin {
namespace {

using collision::kUnitOne;

// How far it is from `from` to `to`, up to kUnitOne.
int32_t ShuttleProgress(const Shuttle& shuttle, TimeSpan now) {
  const int64_t period = shuttle.period.raw();
  if (period <= 0 || now <= shuttle.start) return 0;
  const int64_t half = period / 2;
  const int64_t trip = std::max<int64_t>(half - std::clamp<int64_t>(shuttle.wait.raw(), 0, half), 1);
  const int64_t time = std::max<int64_t>((now - shuttle.start).raw(), 0) % period;
  const int64_t gone = time < half ? std::min(time, trip) : trip - std::min(time - half, trip);
  const int64_t t = MulDiv(gone, kUnitOne, trip);
  if (!shuttle.smooth) return static_cast<int32_t>(t);
  return static_cast<int32_t>(MulDiv(t * t, 3 * int64_t{kUnitOne} - 2 * t, int64_t{kUnitOne} * kUnitOne));
}

Status CheckShuttle(const EntityValues& entity) {
  const std::optional<Shuttle> shuttle = entity.Find<Shuttle>();
  if (!shuttle) return {};
  if (entity.Find<RigidBody>().value_or(RigidBody()).motion != Motion::kKinematic)
    return InvalidArgument("a Shuttle needs a RigidBody whose motion is kinematic");
  if (shuttle->wait >= shuttle->period / 2)
    return InvalidArgument("Shuttle: wait: must be less than half of the period");
  return {};
}

}  // namespace

void ShuttleSystem::Update() {
  if (world().Count<With<Shuttle>>() == 0) return;
  world().Each<Without<Velocity>, With<Shuttle>>([this](Entity entity) { world().Add<Velocity>(entity); });
  world().Each([this](Entity entity, const Shuttle& shuttle, const Position& position, Velocity& velocity) {
    if (!shuttle.from) world().Edit<Shuttle>(entity).from = position.value;
    const Vec3 from = shuttle.from.value_or(position.value);
    const Vec3 target = from + collision::Scaled(shuttle.to - from, ShuttleProgress(shuttle, world().now()));
    velocity.value = ClampLength((target - position.value) * world().settings().tick_rate, kMaxBodySpeed);
  });
}

}  // namespace builtin

void internal::AddShuttles(GameBuilder& game) {
  game.Add<builtin::Shuttle, builtin::ShuttleSystem>();
  game.AddEntityCheck<builtin::Shuttle, builtin::RigidBody>(builtin::CheckShuttle);
}

}  // namespace tactus
