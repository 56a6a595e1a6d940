#include "sim/systems/physics.h"

#include "sim/systems/builtin_parts.h"

namespace tactus {

void internal::AddPhysics(GameBuilder& game) {
  game.Add<builtin::Physics, builtin::RigidBody, builtin::Asleep, builtin::BodyContact, builtin::Joint,
           builtin::JointImpulses, builtin::PhysicsSystem>();
}

}  // namespace tactus
