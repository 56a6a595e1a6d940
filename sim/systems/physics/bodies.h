// Between the records of bodies and the solver's numbers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/physics/joint_set.h"
#include "sim/systems/physics/pair_cache.h"
#include "sim/systems/physics/solver_formats.h"

namespace tactus::internal {

// How something that is not dynamic moves. Bodies take a character, or anything paused, as standing still.
struct Drift {
  Drift(WorldView world, Entity entity);

  Vec2 velocity;
  // In radians a second, about its Position.
  collision::Precise spin;
};

// What a tick needs to know of an awake body, beside its slot in SolverBodies.
struct AwakeBody {
  std::span<const builtin::BodyContact> old_contacts;
  Gyration gyration;
  // How far its centre of mass went. It is set when the body is stored.
  Vec2 step;
  bool bullet = false;
  // It lies deep inside a crowd of others, so the tick may not speed it up by much.
  bool in_heap = false;
};

// The awake bodies of one tick, by slot.
class Bodies {
 public:
  // Gives new bodies the components that they lack. Returns whether there were any.
  bool Adopt(PhysicsWorld world);

  void Load(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs, const Substeps& substeps);
  // Adds a slot that stands for something that is not dynamic, as seen from `point`. Its inverse radius of
  // gyration is a raw `inverse_radius`.
  uint32_t AddStandIn(const Drift& drift, Vec2 origin, Vec2 point, int32_t inverse_radius);
  // Moves the awake bodies by what the solver found, and the kinematic ones by their own velocities.
  void Store(PhysicsWorld world, const ColliderIndex& index, const PairCache& pairs,
             const Substeps& substeps);

  SolverBodies& solver() { return solver_; }
  std::span<AwakeBody> awake() { return awake_; }
  // Those that have contacts, but are paused or dynamic no more.
  std::span<const Entity> released() const { return released_; }
  // The slots of those that moved far enough to pass through something.
  std::span<const uint32_t> fast() const { return fast_; }
  // Whether it may sleep, has no force on it, and at this velocity has no point that moves fast.
  static bool IsStill(const builtin::RigidBody& body, Vec2 velocity, const collision::Mass& mass);
  // The ticks for which a body must be still before it may sleep.
  static uint32_t TicksToSleep(int32_t tick_rate) { return static_cast<uint32_t>(tick_rate + 1) / 2; }

 private:
  SolverBodies solver_;
  std::vector<AwakeBody> awake_;
  std::vector<uint32_t> fast_;
  std::vector<Entity> new_bodies_;
  std::vector<Entity> released_;
};

}  // namespace tactus::internal
