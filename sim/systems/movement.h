#pragma once

#include "sim/ecs/system.h"

namespace tactus {

// The size of an entity's body, a circle or a sphere, for spatial queries.
struct Radius {
  Fixed value = 0.5_fx;

  static constexpr auto Spec() {
    return ComponentSpec("Radius", Field("value", &Radius::value).Between(0, 1'000'000));
  }
};

// In world units a second. It limits Velocity, and is the speed at which agents want to go.
struct MaxSpeed {
  Fixed value = 5;

  static constexpr auto Spec() {
    return ComponentSpec("MaxSpeed", Field("value", &MaxSpeed::value).Between(0, 1'000'000));
  }
};

// Which way an entity faces, anticlockwise from the x axis. Movement turns it along a Velocity that is not
// zero.
struct Facing {
  Angle value;

  static constexpr auto Spec() {
    return ComponentSpec("Facing", Field("value", &Facing::value).Quantize(4096).Interpolate());
  }
};

// Keeps a child at this offset from its parent.
struct Attached {
  Vec3 offset;

  static constexpr auto Spec() { return ComponentSpec("Attached", Field("offset", &Attached::offset)); }
};

// Adds Velocity to Position. An entity that reaches the world's bounds stops there and bounces.
class MovementSystem : public System<MovementSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Movement").InGroup(kPhysicsGroup); }
  void Update() override;

 private:
  template <int kDimensions>
  void Move();
};

class AttachmentSystem : public System<AttachmentSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Attachment").InGroup(kPhysicsGroup).After("Movement").AlsoWhilePaused();
  }
  void Update() override;
};

}  // namespace tactus
