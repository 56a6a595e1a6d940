// Rigid bodies in 2 dimensions. docs/physics.md explains them.
#pragma once

#include "sim/ecs/system.h"
#include "sim/systems/collider.h"
#include "sim/systems/contact_events.h"
#include "sim/systems/joint.h"
#include "sim/systems/rigid_body.h"

namespace tactus::builtin {

// Moves every entity that has a RigidBody.
class PhysicsSystem : public System<PhysicsSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.RigidBodies").InGroup(kPhysicsGroup).After("Movement").Before("Attachment");
  }
};

}  // namespace tactus::builtin
