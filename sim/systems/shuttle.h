// Moving platforms with no code. docs/characters.md explains them.
#pragma once

#include <optional>

#include "sim/ecs/system.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

// Takes a kinematic RigidBody back and forth between two places. Every ghost client predicts it.
struct Shuttle {
  // Its first tick sets an empty one to its Position.
  std::optional<Vec3> from;
  Vec3 to;
  // There and back, with both waits.
  TimeSpan period = TimeSpan::Seconds(4);
  // At each end.
  TimeSpan wait;
  // A moment at which it sets out from `from`. Until then it waits there.
  TimeSpan start;
  // It speeds up and slows down. Otherwise its speed is constant.
  bool smooth = true;

  static constexpr auto Spec() {
    using S = Shuttle;
    return ComponentSpec("tactus.Shuttle", Field("from", &S::from), Field("to", &S::to).Required(),
                         Field("period", &S::period).Positive(), Field("wait", &S::wait).AtLeast(TimeSpan()),
                         Field("smooth", &S::smooth), Field("start", &S::start).Deadline());
  }
};

// Sets each shuttle's Velocity so that it ends the tick where the clock says. So it never drifts.
class ShuttleSystem : public System<ShuttleSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Shuttles").InGroup(kPhysicsGroup).Before("Movement");
  }
  void Update() override;
};

}  // namespace tactus::builtin
