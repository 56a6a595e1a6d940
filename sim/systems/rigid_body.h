// Bodies that forces and contacts move. docs/physics.md explains them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

class PhysicsSystem;

// In units a second. A dynamic body is held to it.
inline constexpr Fixed kMaxBodySpeed = 1'000;

struct Physics {
  // In units a second squared, for rigid bodies and characters.
  Vec3 gravity;
  // How many times a tick is solved. By default, as many as make 240 a second.
  std::optional<int32_t> substeps;
  // Bodies that meet more slowly than this do not bounce, and give no HitEvent.
  Fixed hit_speed = 1;

  static constexpr auto Spec() {
    return SingletonSpec("tactus.Physics", Field("gravity", &Physics::gravity),
                         Field("substeps", &Physics::substeps).Between(1, 64),
                         Field("hit_speed", &Physics::hit_speed).Between(0, kMaxBodySpeed));
  }
};

enum class Motion : uint8_t {
  kDynamic,    // Gravity, forces, joints and contacts move it.
  kKinematic,  // It keeps its velocity and spin whatever it meets, and pushes dynamic bodies.
};
constexpr auto EnumNames(Motion) { return std::array{"dynamic", "kinematic"}; }

// It uses Position, Facing and Velocity, which is that of the centre of mass. Its first tick adds any that
// it lacks. The entity's colliders give it its mass.
struct RigidBody {
  Motion motion = Motion::kDynamic;
  bool can_sleep = true;
  bool fixed_rotation = false;
  // When fast, it is swept against dynamic bodies too.
  bool bullet = false;
  // How long it has been nearly still, up to the time at which it may sleep.
  uint32_t still_ticks = 0;
  // In degrees a second, anticlockwise.
  Fixed spin;
  // They act throughout the next tick, which then clears them. The force acts at the centre of mass.
  Vec2 force;
  Fixed torque;
  Fixed gravity_scale = 1;
  // With a damping of d, a speed falls to 1/e of itself in 1/d seconds.
  Fixed linear_damping;
  Fixed angular_damping;

  static constexpr auto Spec() {
    using S = RigidBody;
    constexpr SendFor kPredicted = SendFor::kPredicted;
    return ComponentSpec("tactus.RigidBody", Field("motion", &S::motion), Field("can_sleep", &S::can_sleep),
                         Field("fixed_rotation", &S::fixed_rotation), Field("bullet", &S::bullet),
                         Field("gravity_scale", &S::gravity_scale).Between(-100, 100),
                         Field("linear_damping", &S::linear_damping).Between(0, 10'000),
                         Field("angular_damping", &S::angular_damping).Between(0, 10'000),
                         Field("spin", &S::spin).Between(-1'000'000, 1'000'000).OnlyFor(kPredicted),
                         Field("force", &S::force).OnlyFor(kPredicted),
                         Field("torque", &S::torque).OnlyFor(kPredicted),
                         Field("still_ticks", &S::still_ticks).OnlyFor(kPredicted));
  }
};

// On a dynamic body that has come to rest, and costs nothing until something disturbs it.
struct Asleep {
  // A hash of the body and of all that is around it. It wakes once that differs.
  uint64_t surroundings = 0;

  using Writers = WrittenBy<PhysicsSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("tactus.Asleep",
                         Field("surroundings", &Asleep::surroundings).OnlyFor(SendFor::kPredicted))
        .Managed();
  }
};

// What the solver carries from tick to tick about one contact. Of two dynamic bodies, the smaller has it.
struct BodyContact {
  Entity other;
  // Tells apart the contacts between shapes of several parts.
  uint16_t parts = 0;
  // False while the two are only near.
  bool touching = false;
  // The warm start, in the solver's units: along the normal at each of two points, and along the surface.
  int32_t first_impulse = 0;
  int32_t second_impulse = 0;
  int32_t friction_impulse = 0;

  using Writers = WrittenBy<PhysicsSystem>;
  static constexpr auto Spec() {
    using S = BodyContact;
    return BufferSpec("tactus.BodyContacts", Field("other", &S::other), Field("parts", &S::parts),
                      Field("touching", &S::touching), Field("first_impulse", &S::first_impulse),
                      Field("second_impulse", &S::second_impulse),
                      Field("friction_impulse", &S::friction_impulse))
        .OnlyFor(SendFor::kPredicted)
        .Managed();
  }
};

}  // namespace tactus::builtin
