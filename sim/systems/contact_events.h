// What bodies, characters and sensors report. docs/physics.md gives their order.
//
// Each is raised at both of its entities, with `entity` as the one that it is raised at. If either's Collider
// has `notify`, it is also sent to clients, once.
#pragma once

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

// Two entities have begun to touch, with any of their parts.
struct TouchEvent {
  Entity entity;
  Entity other;

  static constexpr auto Spec() {
    return EventSpec("tactus.TouchEvent", Field("entity", &TouchEvent::entity),
                     Field("other", &TouchEvent::other));
  }
};

// They touch no more. `other` may be gone.
struct TouchEndEvent {
  Entity entity;
  Entity other;

  static constexpr auto Spec() {
    return EventSpec("tactus.TouchEndEvent", Field("entity", &TouchEndEvent::entity),
                     Field("other", &TouchEndEvent::other));
  }
};

// Two entities have met at more than Physics::hit_speed.
struct HitEvent {
  Entity entity;
  Entity other;
  Vec3 point;
  // Out of `other`, towards `entity`.
  Vec3 normal;
  // At which they closed along the normal.
  Fixed speed;

  static constexpr auto Spec() {
    using S = HitEvent;
    return EventSpec("tactus.HitEvent", Field("entity", &S::entity), Field("other", &S::other),
                     Field("point", &S::point), Field("normal", &S::normal), Field("speed", &S::speed));
  }
};

// A solid collider that can move has begun to overlap a sensor.
struct SensorEnterEvent {
  Entity sensor;
  Entity visitor;

  static constexpr auto Spec() {
    return EventSpec("tactus.SensorEnterEvent", Field("sensor", &SensorEnterEvent::sensor),
                     Field("visitor", &SensorEnterEvent::visitor));
  }
};

// It overlaps no more. Either may be gone.
struct SensorExitEvent {
  Entity sensor;
  Entity visitor;

  static constexpr auto Spec() {
    return EventSpec("tactus.SensorExitEvent", Field("sensor", &SensorExitEvent::sensor),
                     Field("visitor", &SensorExitEvent::visitor));
  }
};

}  // namespace tactus::builtin
