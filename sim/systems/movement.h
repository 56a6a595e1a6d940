#pragma once

#include <memory>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"

namespace tactus {

// The size of an entity's body, a circle or a sphere, for spatial queries and obstacles.
struct Radius {
  Fixed value = 0.5_fx;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Radius", Field("value", &Radius::value).Between(0, 1'000'000));
  }
};

// In world units a second. It limits Velocity, and is the speed at which agents want to go.
struct MaxSpeed {
  Fixed value = 5;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.MaxSpeed", Field("value", &MaxSpeed::value).Between(0, 1'000'000));
  }
};

// Which way an entity faces, anticlockwise from the x axis. Movement turns it along a Velocity that is not
// zero.
struct Facing {
  Angle value;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Facing", Field("value", &Facing::value).Quantize(4096).Interpolate());
  }
};

// How far an entity's nose is above the horizontal. Movement turns it along a Velocity that is not zero.
struct Pitch {
  Angle value;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Pitch", Field("value", &Pitch::value).Quantize(4096).Interpolate());
  }
};

// How large an entity is shown. Steering behaviours can read it. It does not change Radius.
struct Scale {
  Fixed value = 1;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Scale", Field("value", &Scale::value).AtLeast(0));
  }
};

// Keeps a child at this offset from its parent.
struct Attached {
  Vec3 offset;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Attached", Field("offset", &Attached::offset));
  }
};

// Adds Velocity to Position. An entity slides along obstacles, and bounces off the world's bounds.
class MovementSystem : public System<MovementSystem> {
 public:
  MovementSystem();
  ~MovementSystem() override;

  static constexpr SystemSpec Spec() { return SystemSpec("tactus.Movement").InGroup(kPhysicsGroup); }
  void Update() override;

 private:
  struct Scratch;

  // Puts the obstacles that are attached to a moving obstacle in their places.
  void CarryObstacles();

  std::unique_ptr<Scratch> scratch_;
};

// Puts each Attached child at its offset from its parent.
class AttachmentSystem : public System<AttachmentSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Attachment").InGroup(kPhysicsGroup).After("Movement").AlsoWhilePaused();
  }
  void Initialize() override;
  void Update() override;

 private:
  void OnEditAttemptEvent(EditAttemptEvent& event);
};

}  // namespace tactus
