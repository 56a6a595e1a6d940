#include "sim/systems/physics.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/collision/announce.h"
#include "sim/systems/collision/placement.h"
#include "sim/systems/collision_system.h"
#include "sim/systems/movement/over_budget.h"
#include "sim/systems/physics/checks.h"
#include "sim/systems/physics/stepper.h"

namespace tactus {
namespace builtin {
namespace {

collision::Mass MassOfEntity(WorldView world, std::unique_ptr<internal::ShapeCache>& shapes, Entity entity) {
  const Collider* collider = world.Find<Collider>(entity);
  if (collider == nullptr) return {};
  if (shapes == nullptr) shapes = std::make_unique<internal::ShapeCache>();
  return shapes->Get(internal::RecordsOf(world, entity, *collider), world.settings().dimensions)
      ->shape.mass();
}

// It saturates.
Fixed Per(Fixed amount, collision::Precise divisor) {
  return Fixed::FromRaw(MulDiv(amount.raw(), collision::Precise(1).raw(), divisor.raw()));
}

bool IsDynamic(const RigidBody* body) { return body != nullptr && body->motion == Motion::kDynamic; }

}  // namespace

PhysicsSystem::PhysicsSystem() = default;
PhysicsSystem::~PhysicsSystem() = default;

void PhysicsSystem::Initialize() {
  Subscribe<&PhysicsSystem::OnReportEvent>();
  Subscribe<&PhysicsSystem::OnComponentShutdownEvent>();
}

void PhysicsSystem::Update() {
  bool any = false;
  world().EachWholeChunk<With<RigidBody>>([&](const EntityChunk&) { any = true; });
  if (!any) return;
  if (stepper_ == nullptr) stepper_ = std::make_unique<internal::Stepper>();
  if (!stepper_->Step(world())) {
    // A rewind can bring the world back, and it must then find no half-made cache.
    stepper_ = nullptr;
    world().System<CollisionSystem>().FreshIndex().NoteEverything();
    return internal::FailOverBudget(world(), "finding the contacts of rigid bodies",
                                    "too many colliders overlap. Spread out the bodies as they spawn, or put "
                                    "those that need not meet on different layers");
  }
  if (!stepper_->log().empty()) world().Broadcast(ReportEvent());
}

void PhysicsSystem::OnReportEvent(const ReportEvent&) { stepper_->log().Announce(world()); }

void PhysicsSystem::OnComponentShutdownEvent(Entity entity, const RigidBody&, const ComponentShutdownEvent&) {
  if (!world().Has<BodyContact>(entity)) return;
  // No handler can change this buffer, and its removal waits until they have all run.
  internal::ForEachTouched(world().Items<BodyContact>(entity), [&](Entity other) {
    internal::AnnounceTouch<TouchEndEvent>(world(), entity, other);
  });
  if (world().IsDespawning(entity)) return;
  world().Remove<BodyContact>(entity);
  world().Remove<Asleep>(entity);
}

Fixed PhysicsSystem::MassOf(Entity entity) {
  return MassOfEntity(WorldView(world().state()), shapes_, entity).total.ToFixed();
}

Vec2 PhysicsSystem::CenterOfMass(Entity entity) {
  const Vec2 center = MassOfEntity(WorldView(world().state()), shapes_, entity).center;
  return internal::PoseOf(world(), entity).ToWorld(center);
}

void PhysicsSystem::ApplyImpulse(Entity body, Vec2 impulse, std::optional<Vec2> point) {
  if (!IsDynamic(world().Find<RigidBody>(body))) return;
  const collision::Mass mass = MassOfEntity(WorldView(world().state()), shapes_, body);
  const collision::Precise total = mass.total > 0 ? mass.total : 1;
  const Vec2 change = ClampLength(Vec2{Per(impulse.x, total), Per(impulse.y, total)}, 2 * kMaxBodySpeed);
  if (Velocity* velocity = world().TryEdit<Velocity>(body)) {
    velocity->value += ToVec3(change);
  } else {
    world().Add(body, Velocity{ToVec3(change)});
  }
  if (!point || mass.total == 0 || world().Get<RigidBody>(body).fixed_rotation) return;
  const collision::Precise radius = internal::Gyration(mass).radius;
  const Fixed in_degrees = Cross(*point - CenterOfMass(body), change * 360);
  world().Edit<RigidBody>(body).spin += Per(Per(in_degrees, radius), radius * collision::Precise::TwoPi());
}

void PhysicsSystem::ApplyForce(Entity body, Vec2 force, std::optional<Vec2> point) {
  if (!IsDynamic(world().Find<RigidBody>(body))) return;
  const Fixed torque = point ? Cross(*point - CenterOfMass(body), force) : Fixed();
  RigidBody& edited = world().Edit<RigidBody>(body);
  edited.force += force;
  edited.torque += torque;
}

}  // namespace builtin

void internal::AddPhysics(GameBuilder& game) {
  using namespace builtin;  // NOLINT(google-build-using-namespace)
  game.Add<Physics, RigidBody, Asleep, BodyContact, Joint, JointImpulses, PhysicsSystem>();
  game.AddEntityCheck<RigidBody, Collider, ColliderPart, ColliderPoint, ColliderTriangle, ColliderHeight,
                      ColliderTileRow>(CheckBody);
  game.AddEntityCheck<Joint>(CheckJoint);
}

}  // namespace tactus
