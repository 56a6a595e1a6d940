// Rigid bodies in 2 dimensions. docs/physics.md explains them.
#pragma once

#include <memory>
#include <optional>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"
#include "sim/systems/collider.h"
#include "sim/systems/contact_events.h"
#include "sim/systems/joint.h"
#include "sim/systems/rigid_body.h"

namespace tactus {
namespace internal {
class ShapeCache;
class Stepper;
}  // namespace internal

namespace builtin {

// Moves every entity that has a RigidBody.
class PhysicsSystem : public System<PhysicsSystem> {
 public:
  PhysicsSystem();
  ~PhysicsSystem() override;

  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.RigidBodies").InGroup(kPhysicsGroup).After("Movement").Before("Attachment");
  }
  void Initialize() override;
  void Update() override;

  // These wake a dynamic body, and do nothing to any other entity. A `point` is in the world, and is the
  // centre of mass by default.

  // Changes its velocity and spin at once.
  void ApplyImpulse(Entity body, Vec2 impulse, std::optional<Vec2> point = std::nullopt);
  // Adds to what acts on it in the next tick of physics.
  void ApplyForce(Entity body, Vec2 force, std::optional<Vec2> point = std::nullopt);

  // That of its colliders, whether or not it is dynamic. 0 if it has none.
  Fixed MassOf(Entity entity);
  // In the world.
  Vec2 CenterOfMass(Entity entity);

 private:
  // Its handler raises the tick's events, so that the despawns which they ask for wait until the last.
  struct ReportEvent {};

  void OnReportEvent(const ReportEvent& event);
  void OnComponentShutdownEvent(Entity entity, const RigidBody& body, const ComponentShutdownEvent& event);

  // Each is made at its first use.
  std::unique_ptr<internal::Stepper> stepper_;
  std::unique_ptr<internal::ShapeCache> shapes_;
};

}  // namespace builtin
}  // namespace tactus
