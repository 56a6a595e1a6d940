// Bodies that walk and jump. docs/characters.md explains them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/angle.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

// Walks, falls and jumps, in the shape of its Collider. Up is y in 2 dimensions and z in 3. With no gravity
// it moves freely along every axis, as in a top-down game.
//
// It uses Position and Velocity, which its first tick adds if it lacks them. On the ground its Velocity is
// level, and relative to the ground. To throw it, give it a Velocity that points up.
struct Character {
  static constexpr size_t kMaxTouching = 6;
  using Touching = List<Entity, kMaxTouching>;

  // The controls. They stand until they are changed, and a PlayerBody gets them from its player's MoveInput.

  // A length of 1 is full speed, and so is anything longer. More than half down drops through one-way
  // platforms.
  Vec3 move;
  // It jumps when this becomes true, and less high if it becomes false on the way up.
  bool jump = false;

  // What its last tick found.

  bool grounded = false;
  // Whether something presses it into something else.
  bool squeezed = false;

  // What it remembers of `jump`: its last value, whether letting go would still shorten a jump, for how many
  // more ticks a press waits for the ground, and for how many a press still counts after leaving it.
  bool jump_was_held = false;
  bool jumping = false;
  uint16_t buffer_ticks = 0;
  uint16_t coyote_ticks = 0;

  // What it stands on. It is empty in the air, and on the world's bounds.
  std::optional<Entity> ground;
  // Where that was, so that the character can follow it.
  Vec3 ground_position;
  Angle ground_facing;

  // The tuning.

  // It stands on nothing steeper.
  Angle max_slope = Angle::Degrees(50);
  // In units a second. A MaxSpeed takes its place.
  Fixed speed = 7;
  // In units a second squared, both to start and to stop.
  Fixed acceleration = 70;
  // The part of its acceleration that it has in the air.
  Fixed air_control = 0.6_fx;
  // Of a whole jump, under any gravity.
  Fixed jump_height = 2.5_fx;
  // It walks up and down steps of this height.
  Fixed step_height = 0.35_fx;
  // Multiplies Physics::gravity.
  Fixed gravity_scale = 1;
  Fixed max_fall_speed = 30;
  // What it weighs on a dynamic body, and the most force with which it pushes one.
  Fixed mass = 1;
  Fixed push_force = 60;
  // It can still jump for this long after walking off an edge.
  TimeSpan coyote_time = TimeSpan::Milliseconds(100);
  // A press this long before it lands still counts.
  TimeSpan jump_buffer = TimeSpan::Milliseconds(100);

  // In the air, the level velocity that it took from the ground that it left.
  Vec2 drift;
  // All but dynamic bodies that it has met and is still against. Of two characters, only one lists the other.
  Touching touching;

  static constexpr auto Spec() {
    using S = Character;
    constexpr SendFor kPredicted = SendFor::kPredicted;
    constexpr TimeSpan kSecond = TimeSpan::Seconds(1);
    return ComponentSpec(
        "tactus.Character", Field("speed", &S::speed).Between(0, 1'000),
        Field("acceleration", &S::acceleration).Between(0, 1'000'000),
        Field("air_control", &S::air_control).Between(0, 1),
        Field("jump_height", &S::jump_height).Between(0, 10'000),
        Field("step_height", &S::step_height).Between(0, 1'000), Field("max_slope", &S::max_slope),
        Field("gravity_scale", &S::gravity_scale).Between(-100, 100),
        Field("max_fall_speed", &S::max_fall_speed).Between(0, 1'000),
        Field("mass", &S::mass).Between(0, 1'000'000),
        Field("push_force", &S::push_force).Between(0, 1'000'000),
        Field("coyote_time", &S::coyote_time).Between(TimeSpan(), kSecond),
        Field("jump_buffer", &S::jump_buffer).Between(TimeSpan(), kSecond),
        Field("move", &S::move).OnlyFor(kPredicted), Field("jump", &S::jump).OnlyFor(kPredicted),
        Field("grounded", &S::grounded), Field("squeezed", &S::squeezed),
        Field("ground", &S::ground).OnlyFor(kPredicted),
        Field("ground_position", &S::ground_position).OnlyFor(kPredicted),
        Field("ground_facing", &S::ground_facing).OnlyFor(kPredicted),
        Field("touching", &S::touching).OnlyFor(kPredicted), Field("drift", &S::drift).OnlyFor(kPredicted),
        Field("jump_was_held", &S::jump_was_held).OnlyFor(kPredicted),
        Field("jumping", &S::jumping).OnlyFor(kPredicted),
        Field("buffer_ticks", &S::buffer_ticks).OnlyFor(kPredicted),
        Field("coyote_ticks", &S::coyote_ticks).OnlyFor(kPredicted));
  }
};

// These are raised at the character. If its Collider has `notify`, they are also sent to clients.

struct JumpEvent {
  Entity entity;

  static constexpr auto Spec() { return EventSpec("tactus.JumpEvent", Field("entity", &JumpEvent::entity)); }
};

// It has come down from the air.
struct LandEvent {
  Entity entity;
  // Empty for the world's bounds.
  std::optional<Entity> ground;
  // At which it fell, relative to the ground.
  Fixed speed;

  static constexpr auto Spec() {
    return EventSpec("tactus.LandEvent", Field("entity", &LandEvent::entity),
                     Field("ground", &LandEvent::ground), Field("speed", &LandEvent::speed));
  }
};

// Character::squeezed has become true.
struct SqueezeEvent {
  Entity entity;
  // What it is deepest inside.
  Entity by;

  static constexpr auto Spec() {
    return EventSpec("tactus.SqueezeEvent", Field("entity", &SqueezeEvent::entity),
                     Field("by", &SqueezeEvent::by));
  }
};

}  // namespace tactus::builtin
