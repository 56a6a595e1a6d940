// Joints between rigid bodies. docs/physics.md explains them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/angle.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

class PhysicsSystem;

// The longest anchor, length or travel.
inline constexpr Fixed kMaxJointLength = 10'000;

// Each has one freedom that its limits, motor and spring act on.
enum class JointKind : uint8_t {
  kRevolute,   // A hinge. The freedom is the angle, in degrees.
  kDistance,   // A rod; or with limits or a spring, a rope or a spring. The freedom is its length.
  kPrismatic,  // A slider. The freedom is the travel along `axis`.
  kWeld,       // No freedom. A spring lets it bend.
  kWheel,      // Its limits and spring act on the travel along `axis`, and its motor on the angle.
};
constexpr auto EnumNames(JointKind) {
  return std::array{"revolute", "distance", "prismatic", "weld", "wheel"};
}

// Joins `body` to `to`. The joint's first tick fills in the optional fields that say how it is at rest, from
// where the two are then. It does nothing while either is gone.
struct Joint {
  JointKind kind = JointKind::kRevolute;
  // Whether the two still collide with each other.
  bool collide = false;
  // By default, the entity that has this component.
  std::optional<Entity> body;
  // By default the world; or, if `body` is left out too, any parent of this entity.
  std::optional<Entity> to;
  // Where the joint holds each of the two, in that one's own frame. If one is left out, it is where the
  // other is; if both are, they are at the origin of `body`. A distance joint's are the two origins.
  std::optional<Vec2> anchor;
  std::optional<Vec2> to_anchor;
  // The Facing of `body` less that of `to`, at rest.
  std::optional<Angle> rest_angle;
  // Of a distance joint, at rest.
  std::optional<Fixed> length;
  // In the frame of `to`. By default it is x for a slider, and y for a wheel.
  std::optional<Angle> axis;
  // Limits of the freedom. An angle's are within 179 degrees of rest.
  std::optional<Fixed> min;
  std::optional<Fixed> max;
  // The motor drives the freedom at this speed, with at most this force or torque. 0 turns it off.
  Fixed motor_speed;
  Fixed motor_force;
  // The spring pulls the freedom back to rest, and swings this many times a second. 0 turns it off.
  Fixed spring_hertz;
  // 1 stops it from swinging at all.
  Fixed spring_damping = 0.7_fx;

  static constexpr auto Spec() {
    using S = Joint;
    return ComponentSpec(
        "tactus.Joint", Field("kind", &S::kind), Field("body", &S::body), Field("to", &S::to),
        Field("anchor", &S::anchor), Field("to_anchor", &S::to_anchor), Field("rest_angle", &S::rest_angle),
        Field("length", &S::length).Between(0, kMaxJointLength), Field("axis", &S::axis),
        Field("min", &S::min).Between(-kMaxJointLength, kMaxJointLength),
        Field("max", &S::max).Between(-kMaxJointLength, kMaxJointLength),
        Field("motor_speed", &S::motor_speed).Between(-100'000, 100'000),
        Field("motor_force", &S::motor_force).Between(0, 1'000'000'000),
        Field("spring_hertz", &S::spring_hertz).Between(0, 1'000),
        Field("spring_damping", &S::spring_damping).Between(0, 100), Field("collide", &S::collide));
  }
};

// A joint's warm start, in the solver's units.
struct JointImpulses {
  // Of the freedoms that it takes away.
  int64_t first = 0;
  int64_t second = 0;
  int64_t third = 0;
  int64_t spring = 0;
  int64_t motor = 0;
  int64_t lower = 0;
  int64_t upper = 0;

  using Writers = WrittenBy<PhysicsSystem>;
  static constexpr auto Spec() {
    using S = JointImpulses;
    return ComponentSpec("tactus.JointImpulses", Field("first", &S::first), Field("second", &S::second),
                         Field("third", &S::third), Field("spring", &S::spring), Field("motor", &S::motor),
                         Field("lower", &S::lower), Field("upper", &S::upper))
        .OnlyFor(SendFor::kPredicted)
        .Managed();
  }
};

}  // namespace tactus::builtin
