#include <algorithm>
#include <cmath>
#include <optional>
#include <thread>
#include <vector>

#include "hwy/targets.h"
#include "sim/ecs/testing/allocation_counter.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

// Every kind of shape falls into a bin, past sensors, a paddle and a chain of joints.
void BuildPile(Lab& lab, int count) {
  lab.Floor();
  for (const int side : {-6, 6}) lab.Fix(BoxOf(1, 60), side, 30);
  lab.Drop(BoxOf(3, 0.3), 20, 1, 0, 0, {.motion = Motion::kKinematic, .spin = 90});
  lab.Drop(BallOf(0.4), 20.5, 3);
  Collider zone = BallOf(2);
  zone.sensor = true;
  lab.Fix(zone, 0, 2);
  const std::vector<Collider> shapes = {WithSurface(BallOf(0.4), 0.3, 0.4), BoxOf(0.9, 0.6),
                                        CapsuleOf(0.5, 0.2), BoxOf(0.5, 0.5),
                                        PolygonOf({{0, 0}, {0.8_fx, 0}, {0.3_fx, 0.7_fx}})};
  for (int i = 0; i < count; ++i)
    lab.Drop(shapes[i % 5], i % 9 * 1.1 - 4.6 + i * 0.002, 1 + std::floor(i / 9.0) * 1.1, 0, -(i % 7) * 3,
             {.linear_damping = 0.3_fx, .angular_damping = 3});
  std::optional<Entity> last;
  for (int i = 0; i < 4; ++i) {
    const Entity link = lab.Drop(BoxOf(1, 0.2), -20 + i, 6, 0, 0, {.linear_damping = 4});
    lab.edit().Add(link, Joint{.to = last, .anchor = Vec2{-0.5_fx, 0}, .min = -60});
    last = link;
  }
}

// What a game might do to the world in a tick. It depends only on the tick and the state.
void Meddle(World& world, uint64_t seed) {
  const WorldEditor<> edit(world);
  Random random(seed, static_cast<uint64_t>(world.state().tick()));
  if (world.state().tick() % 40 > 2) return;
  std::vector<Entity> all;
  edit.Each<With<Collider>, IncludePaused>([&](Entity entity) { all.push_back(entity); });
  const Entity target = all[3 + random.Below(all.size() - 3)];
  switch (random.Below(8)) {
    case 0:
      return edit.Despawn(target);
    case 1:
      edit.Edit<Position>(target).value.y += 2;
      return;
    case 2:
      return edit.System<PhysicsSystem>().ApplyImpulse(target, {0, 3});
    case 3:
      edit.Edit<Collider>(target).sensor ^= true;
      return;
    case 4:
      return edit.IsPaused(target) ? edit.Unpause(target) : edit.Pause(target);
    case 5:
      if (RigidBody* body = edit.TryEdit<RigidBody>(target))
        body->motion = body->motion == Motion::kDynamic ? Motion::kKinematic : Motion::kDynamic;
      return;
    case 6:
      edit.Spawn(Position{{random.Between(-5, 5), 1}}, BoxOf(0.5, 0.5));
      return;
    default:
      edit.Spawn(Position{{random.Between(-30, 30), 1}}, BallOf(0.3), RigidBody());
  }
}

uint64_t StepWithMeddling(World& world, uint64_t seed) {
  Meddle(world, seed);
  RunTicks(world, 1);
  return world.state().Hash();
}

TEST(PhysicsDeterminism, AWorldThatIsRewoundOrReloadedAtEveryTickGoesTheSameWay) {
  size_t most_asleep = 0;
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Lab straight;
    Lab rewound(-10, {.chunk_shift = 2});
    BuildPile(straight, 25);
    BuildPile(rewound, 25);
    WorldState saved;
    for (int tick = 0; tick < 500; ++tick) {
      const uint64_t expected = StepWithMeddling(straight.world, seed);
      // It first goes down another path, which leaves its caches wrong.
      rewound.world.Save(saved);
      for (int i = 0; i < (tick % 50 == 0 ? 45 : 1 + tick % 2); ++i)
        StepWithMeddling(rewound.world, seed + 100);
      rewound.world.Restore(saved);
      ASSERT_EQ(StepWithMeddling(rewound.world, seed), expected) << "seed " << seed << ", tick " << tick;
      World joiner(*ReadImage(saved.content().shared_game(), WriteImage(saved)));
      ASSERT_EQ(StepWithMeddling(joiner, seed), expected) << "seed " << seed << ", tick " << tick;
      most_asleep = std::max(most_asleep, straight.edit().Count<With<Asleep>>());
    }
  }
  EXPECT_GT(most_asleep, 15u);
}

uint64_t HashOfPile(const WorldOptions& options) {
  Lab lab(-10, options);
  BuildPile(lab, 150);
  lab.Run(200);
  return lab.world.state().Hash();
}

TEST(PhysicsDeterminism, EveryInstructionSetGivesThePlainBits) {
  const uint64_t plain = HashOfPile({.simd = false});
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(HashOfPile({}), plain) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

// A thread for each task, started from the last.
class Threads final : public Executor {
 public:
  explicit Threads(size_t count) : count_(count) {}

  size_t concurrency() const override { return count_; }
  void Run(size_t count, FunctionRef<void(size_t)> task) override {
    ++runs;
    std::vector<std::jthread> threads;
    for (size_t index = count; index-- > 0;) threads.emplace_back([task, index] { task(index); });
  }

  int runs = 0;

 private:
  size_t count_;
};

TEST(PhysicsDeterminism, EveryNumberOfThreadsGivesTheSameBits) {
  const auto hash = [](Executor* executor) {
    Lab lab(-10, {.executor = executor});
    lab.Floor();
    for (int i = 0; i < 20'000; ++i)
      lab.Drop(i % 3 == 0 ? BallOf(0.5) : BoxOf(1, 1), i % 200 * 0.99 - 99,
               0.49 + std::floor(i / 200.0) * 0.99);
    lab.Run(4);
    return lab.world.state().Hash();
  };
  const uint64_t alone = hash(nullptr);
  for (const size_t count : {2, 5}) {
    Threads threads(count);
    EXPECT_EQ(hash(&threads), alone);
    EXPECT_GT(threads.runs, 4 * 10);  // The solver shared its passes too.
  }
}

TEST(PhysicsDeterminism, APileDoesNotDependOnDistantBodies) {
  std::vector<Vec3> tops;
  for (const int strangers : {0, 37}) {
    Lab lab;
    lab.Floor();
    for (int i = 0; i < strangers; ++i) lab.Drop(WithSurface(BallOf(0.4), 0.5, 0.7), 50 + i % 3 * 0.5, 1 + i);
    const Entity top = lab.Pyramid(5).back();
    lab.Drop(WithSurface(BallOf(0.5), 0.5, 0.5), -6, 3, 15);
    lab.Run(200);
    tops.push_back(lab.edit().Position(top));
  }
  EXPECT_EQ(tops[0], tops[1]);
}

TEST(PhysicsState, ATickChangesLittleForEachAwakeBodyAndNothingForTheRest) {
  Lab lab;
  const Entity floor = lab.Floor();
  const Entity sleeper = lab.Drop(BoxOf(1, 1), 100, 0.5);
  const std::vector<Entity> boxes = lab.Pyramid(60);
  for (const Entity box : boxes) lab.edit().Edit<RigidBody>(box).can_sleep = false;
  lab.Run(60);
  const WorldView view(lab.world.state());
  const int64_t tick = view.tick();
  lab.Run(9);
  // Even if all else in the world changed.
  EXPECT_FALSE(view.ChangedSince<Collider>(boxes[0], tick));
  WorldState saved;
  lab.world.Save(saved);
  EXPECT_LE(saved.memory_bytes() / boxes.size() - sizeof(Collider), 350u);
  EXPECT_FALSE(view.ChangedSince<Position>(floor, tick));
  EXPECT_FALSE(view.ChangedSince<Position>(sleeper, tick) || view.ChangedSince<Velocity>(sleeper, tick) ||
               view.ChangedSince<RigidBody>(sleeper, tick) || view.ChangedSince<BodyContact>(sleeper, tick));
}

TEST(PhysicsState, ASteadyTickAndItsRewindAllocateNothing) {
  Lab lab;
  lab.Floor();
  for (const Entity box : lab.Pyramid(10)) lab.edit().Edit<RigidBody>(box).can_sleep = false;
  WorldState saved;
  const auto rewind = [&] {
    lab.world.Save(saved);
    for (int tick = 0; tick < 16; ++tick) ASSERT_TRUE(lab.world.Step().ok());
    lab.world.Restore(saved);
  };
  lab.Run(120);
  rewind();
  EXPECT_EQ(test::CountAllocations(rewind), 0u);
}

}  // namespace
}  // namespace tactus::builtin
