#include "sim/systems/physics/stepper.h"

#include <algorithm>

#include "sim/systems/collision_system.h"

namespace tactus::internal {
namespace {

Substeps SubstepsOf(PhysicsWorld world) {
  constexpr int32_t kSubstepsPerSecond = 240;
  const int32_t tick_rate = world.settings().tick_rate;
  const int32_t count =
      world.Singleton<builtin::Physics>().substeps.value_or((kSubstepsPerSecond - 1) / tick_rate + 1);
  return {tick_rate, std::clamp(count, 1, 64)};
}

}  // namespace

ColliderIndex* Stepper::Refresh(PhysicsWorld world) {
  // Adding a component runs the game's handlers, which can spawn more bodies.
  constexpr int kMaxRounds = 16;
  for (int round = 0;; ++round) {
    world.SealWrites();
    if (!bodies_.Adopt(world) && !joints_.Refresh(world)) break;
    if (round < kMaxRounds) continue;
    world.Fail("the handlers of ComponentInitEvent keep spawning rigid bodies, or removing their components");
    return nullptr;
  }
  ColliderIndex& index = world.System<builtin::CollisionSystem>().FreshIndex();
  if (index.dimensions() == 2) {
    sleep_.NoteChanges(index, pairs_, joints_);
    pairs_.Update(index, budget_);
  }
  index.body_log().Clear();
  return budget_.exhausted() ? nullptr : &index;
}

bool Stepper::Step(PhysicsWorld world) {
  auto& collision = world.System<builtin::CollisionSystem>();
  collision.fast_moves().clear();
  log_.Clear();
  budget_.Reset(true);
  ColliderIndex* const fresh = Refresh(world);
  if (fresh == nullptr) return false;
  ColliderIndex& index = *fresh;
  const bool woke = sleep_.Wake(world, index, pairs_, joints_);
  joints_.ClearDisturbed();
  if (woke && Refresh(world) == nullptr) return false;
  if (sleep_.Settle(world, index, pairs_, joints_) && Refresh(world) == nullptr) return false;
  // What the pairs spent depends on what was cached.
  budget_.Reset(true);

  const Substeps substeps = SubstepsOf(world);
  bodies_.Load(world, index, pairs_, substeps);
  for (const Entity body : bodies_.released()) log_.Forget(world, body);
  if (!pairs_.awake().empty()) {
    FindContacts(world, index);
    if (budget_.exhausted()) return false;
    AddMovingSurfaces(world, index);
    joint_solver_.Prepare(world, index, pairs_, joints_, bodies_, substeps);
    Solve(world, substeps);
    for (size_t task = 0; task < task_count_; ++task) {
      for (const auto& [owner, other] : narrow_phases_[task].partings()) log_.NoteParting(owner, other);
      log_.Store(world, index, pairs_, bodies_.awake(), FirstSlotOf(task), FirstSlotOf(task + 1),
                 contacts_[task]);
    }
  }
  log_.CancelHandovers();
  bodies_.Store(world, index, pairs_, substeps);
  if (bodies_.fast().empty()) return true;
  // The index still has the poses from before the step.
  for (const uint32_t slot : bodies_.fast()) {
    const Proxy& body = index[pairs_.awake()[slot]];
    collision.fast_moves().push_back({body.entity, body.pose.position});
  }
  world.SealWrites();
  continuous_.Run(world, collision.FreshIndex(), pairs_, joints_, bodies_, budget_);
  for (auto& [body, from, step] : collision.fast_moves()) step = world.Position(body) - from;
  return !budget_.exhausted();
}

uint32_t Stepper::FirstSlotOf(size_t task) const {
  return static_cast<uint32_t>(uint64_t{pairs_.awake().size()} * task / task_count_);
}

void Stepper::FindContacts(PhysicsWorld world, const ColliderIndex& index) {
  constexpr size_t kBodiesPerTask = 512;
  Executor* const executor = world.options().executor;
  task_count_ =
      std::clamp<size_t>(pairs_.awake().size() / kBodiesPerTask, 1, executor ? executor->concurrency() : 1);
  narrow_phases_.resize(std::max(narrow_phases_.size(), task_count_));
  contacts_.resize(narrow_phases_.size());
  const NarrowPhase::Inputs inputs{index, pairs_, joints_, bodies_.awake(), budget_, world.options().simd};
  const auto run = [&](size_t task) {
    narrow_phases_[task].Run(inputs, FirstSlotOf(task), FirstSlotOf(task + 1), contacts_[task]);
  };
  task_count_ == 1 ? run(0) : executor->Run(task_count_, run);
  for (size_t task = 0; task < task_count_; ++task) {
    for (const uint32_t slot : narrow_phases_[task].heaped()) bodies_.awake()[slot].in_heap = true;
  }
}

void Stepper::AddMovingSurfaces(PhysicsWorld world, const ColliderIndex& index) {
  for (size_t task = 0; task < task_count_; ++task) {
    for (const uint32_t at : narrow_phases_[task].with_moving()) {
      SolverContact& contact = contacts_[task][at];
      const Proxy& other = index[contact.other];
      const Drift drift(WorldView(world.state()), other.entity);
      if (drift.velocity == Vec2() && drift.spin == 0) continue;
      const Proxy& owner = index[pairs_.awake()[contact.slot]];
      const Vec2 point{collision::NearestWithLowBits(contact.manifold.x, owner.pose.position.x),
                       collision::NearestWithLowBits(contact.manifold.y, owner.pose.position.y)};
      // The owner's size keeps the lever arm of the second point in range.
      const collision::Precise radius(std::max(owner.shape().mass().reach, Fixed(1)));
      contact.other_slot =
          bodies_.AddStandIn(drift, other.pose.position.xy(), point,
                             Narrowed<kInverseRadiusBits>(collision::Precise(1) / radius, 1));
    }
  }
}

void Stepper::Solve(PhysicsWorld world, const Substeps& substeps) {
  SolverBodies& bodies = bodies_.solver();
  const SolverKernels& kernels = SolverKernelsFor(world.options().simd);
  contact_solver_.Prepare(std::span(contacts_).first(task_count_), pairs_.awake().size(), bodies, substeps,
                          world.Singleton<builtin::Physics>().hit_speed, world.options());
  for (int32_t substep = 0; substep < substeps.count; ++substep) {
    kernels.accelerate(bodies);
    if (substep == 0) contact_solver_.WarmStart();
    joint_solver_.WarmStart(bodies);
    joint_solver_.Solve(bodies);
    contact_solver_.Solve();
    kernels.advance(bodies, Narrowed<collision::kUnitBits>(substeps.length, 1));
    joint_solver_.Relax(bodies);
    contact_solver_.Relax();
  }
  contact_solver_.Finish();
  joint_solver_.Finish(world);
}

}  // namespace tactus::internal
