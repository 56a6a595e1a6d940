// One character's tick.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "sim/ecs/world_view.h"
#include "sim/systems/character.h"
#include "sim/systems/character/footwork.h"
#include "sim/systems/contact_events.h"
#include "sim/systems/per_tick.h"

namespace tactus::internal::walking {

// What characters do to others. It waits until all of them have moved.
struct Effects {
  struct Push {
    Entity body;
    Vec2 impulse;
    Vec2 point;
  };
  // One character's events are raised in the order of these types.
  using Event = std::variant<builtin::JumpEvent, builtin::TouchEndEvent, builtin::TouchEvent,
                             builtin::HitEvent, builtin::LandEvent, builtin::SqueezeEvent>;
  struct Report {
    Entity character;
    // None if the event has no second entity.
    Entity other;
    Event event;
  };

  std::vector<Push> pushes;
  std::vector<Report> reports;
};

// What the characters of a world share in a tick.
struct Stage {
  WorldView world;
  const ColliderIndex& index;
  PerTick per_tick;
  Fixed hit_speed;
  Effects& effects;
  // Scratch.
  std::vector<Contact>& blockers;
};

class Walker {
 public:
  // `around` must have begun on this character. `gravity` is its size.
  Walker(const Stage& stage, Surroundings& around, const Vertical& vertical, Fixed gravity, Entity entity,
         builtin::Character& character, Vec3 position, Vec3 velocity);

  void Tick(Fixed speed);

  Vec3 position() const { return footwork_.position(); }
  Vec3 velocity() const { return velocity_; }

 private:
  // These run in this order.
  void FollowGround();
  void Yield();
  void Jump();
  void Accelerate(Fixed speed);
  std::optional<Contact> Move();
  void Meet(const Contact& blocker);
  void Stand(const Contact& ground);
  void LeaveGround();
  // `arrival` is its velocity before anything stopped it.
  void UpdateTouches(const std::optional<Contact>& ground, Vec3 arrival);

  // Returns the speed that the body gains, away from the character.
  Fixed Push(const Contact& body, Unit3 normal, Fixed closing_speed);
  Vec3 VelocityOf(const Contact& contact) const;
  uint16_t TicksIn(TimeSpan time) const;
  void Report(Entity other, const Effects::Event& event);

  const Stage& stage_;
  Surroundings& around_;
  const Vertical& vertical_;
  Fixed gravity_;
  Entity entity_;
  builtin::Character& character_;
  Footwork footwork_;
  Vec3 velocity_;
  // Of the ground that it began the tick on. The tick's own step is made relative to that.
  Vec3 ground_velocity_;
  bool began_grounded_;
  // Whether it is on the ground, with nothing yet to lift it off.
  bool walks_ = false;
  bool drops_;
  std::optional<Contact> shover_;
};

}  // namespace tactus::internal::walking
