#include "examples/football/footballers.h"

#include "sim/systems/physics.h"

namespace tactus::football {

using builtin::RigidBody;

void FootballerSystem::Update() {
  world().Each<With<RigidBody>, With<Velocity>>(
      [this](Entity self, Footballer& footballer, const Intent& intent) {
        Run(self, footballer, intent.controls.move);
        if (intent.controls.kick && world().now() >= footballer.can_kick_at && Kick(self, footballer))
          footballer.can_kick_at = world().now() + footballer.kick_interval;
      });
}

void FootballerSystem::Run(Entity self, const Footballer& footballer, Vec2 move) {
  // Setting the velocity outright would undo every shove from another body.
  const Vec2 shortfall = ClampLength(move, 1) * footballer.speed - world().Get<Velocity>(self).value.xy();
  AddVelocity(self, ClampLength(shortfall, footballer.acceleration / world().settings().tick_rate));
}

bool FootballerSystem::Kick(Entity self, const Footballer& footballer) {
  bool kicked = false;
  world().Each<With<Ball>, With<RigidBody>>([&](Entity ball) {
    const Vec2 offset = (world().Position(ball) - world().Position(self)).xy();
    if (Length(offset) > footballer.reach) return;
    AddVelocity(ball, WithLength(offset, footballer.kick_speed));
    kicked = true;
  });
  return kicked;
}

void FootballerSystem::AddVelocity(Entity body, Vec2 change) {
  // Any impulse would wake it.
  if (change == Vec2()) return;
  auto& physics = world().System<builtin::PhysicsSystem>();
  physics.ApplyImpulse(body, change * physics.MassOf(body));
}

}  // namespace tactus::football
