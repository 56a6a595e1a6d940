#include "sim/systems/steering.h"

#include "hwy/highway.h"
#include "sim/systems/movement.h"
#include "sim/systems/test_world.h"

namespace tactus {
namespace {

// Runs tasks backwards, as if on seven threads.
class BackwardsExecutor : public Executor {
 public:
  size_t concurrency() const override { return 7; }
  void Run(size_t count, FunctionRef<void(size_t)> task) override {
    while (count > 0) task(--count);
  }
};

struct Crowd {
  int dimensions;
  int count;
  // Of the area's corner from the origin, and of the area.
  Fixed offset;
  Fixed side;
  Fixed range;
  Fixed speed;
};

uint64_t HashAfterFlocking(const Crowd& crowd, const WorldOptions& options) {
  World world = MakeWorld({.dimensions = crowd.dimensions}, {}, options);
  const WorldEditor<> edit(world);
  const Vec3 axes{1, 1, crowd.dimensions - 2};
  for (int i = 0; i < crowd.count; ++i) {
    const Position position{edit.random().Inside({axes * crowd.offset, axes * (crowd.offset + crowd.side)})};
    const Velocity velocity{edit.RandomDirection() * crowd.speed};
    const Separation separation{crowd.range / (1 + i % 5), i % 7 == 0 ? kMaxSteeringWeight : 1};
    const Entity agent =
        edit.Spawn(position, velocity, Neighbors{crowd.range}, separation, MaxSpeed{crowd.speed});
    if (i % 3 != 0) edit.Add(agent, Alignment());
    if (i % 4 != 0) edit.Add(agent, Cohesion{i % 11 == 0 ? kMaxSteeringWeight : 1});
  }
  RunTicks(world, 4);
  return world.state().Hash();
}

TEST(Steering, GivesTheSameBitsForEveryInstructionSetThreadCountAndChunkSize) {
  const Crowd crowds[] = {
      {2, 3000, 0, 100, 4, 6},
      {3, 3000, -20, 40, 4, 6},
      {2, 1000, 0, 1, 4, 6},                                  // One clump.
      {3, 1000, 0, 9, 4, 6},                                  // Every row is over its cap.
      {2, 500, -1'000'000'000'000, 2'000'000'000'000, 4, 6},  // A huge, empty world.
      {2, 500, 100'000'000'000'000, 40, 4, 6},                // Far from the origin.
      {3, 500, 0, 2'000'000, kMaxSteeringRange, 1'000'000},
      {2, 500, 0, 0.01_fx, 0.001_fx, 0.001_fx},
  };
  BackwardsExecutor executor;
  for (const Crowd& crowd : crowds) {
    const uint64_t plain = HashAfterFlocking(crowd, {.simd = false});
    EXPECT_EQ(HashAfterFlocking(crowd, {.executor = &executor, .chunk_shift = 4}), plain);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(HashAfterFlocking(crowd, {}), plain) << hwy::TargetName(target);
      hwy::SetSupportedTargetsForTest(0);
    }
  }
}

// The distance between two resting agents after a second.
template <class... Behaviours>
double GapAfterASecond(Vec3 origin, Fixed gap, const Behaviours&... behaviours) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Entity a = edit.Spawn(Position{origin}, Velocity(), behaviours...);
  const Entity b = edit.Spawn(Position{origin + Vec3{gap, 0, 0}}, Velocity(), behaviours...);
  edit.Spawn(Position{{-1'000'000'000, 0, 0}}, Velocity(), behaviours...);  // Makes the grid sparse.
  RunTicks(world, 30);
  return Distance(edit.Position(a), edit.Position(b)).ToDouble();
}

TEST(Steering, SeparationPushesApartWithinItsRangeOnly) {
  EXPECT_GT(GapAfterASecond({}, 0.5_fx, Separation{2}), 2);
  EXPECT_EQ(GapAfterASecond({}, 2.25_fx, Neighbors{4}, Separation{2}), 2.25);
}

TEST(Steering, CohesionPullsTogetherWithinRangeOnly) {
  EXPECT_LT(GapAfterASecond({}, 3, Neighbors{4}, Cohesion()), 1.5);
  EXPECT_EQ(GapAfterASecond({}, 4.25_fx, Neighbors{4}, Cohesion()), 4.25);
}

TEST(Steering, BehavesTheSameFarFromTheOrigin) {
  EXPECT_EQ(GapAfterASecond({50'000'000'000, -70'000'000'000, 0}, 1, Separation(), Cohesion()),
            GapAfterASecond({}, 1, Separation(), Cohesion()));
}

TEST(Steering, AlignmentBringsAGroupToOneHeadingAtFullSpeed) {
  World world = MakeWorld({.dimensions = 3});
  const WorldEditor<> edit(world);
  for (int i = 0; i < 20; ++i)
    edit.Spawn(Position(), Velocity{edit.RandomDirection()}, Neighbors{50}, Alignment(), MaxSpeed{4});
  RunTicks(world, 240);
  Vec3 total;
  edit.Each([&](const Velocity& velocity) {
    EXPECT_LE(Length(velocity.value), 4);
    total += velocity.value;
  });
  EXPECT_GT(Length(total / 20), 3.95_fx);
}

TEST(Steering, SeekReachesItsTargetAndStaysNear) {
  World world = MakeWorld();
  const WorldEditor<> edit(world);
  const Vec3 target{20, 10, 0};
  const Entity bee = edit.Spawn(Position(), Velocity{{-3, 0, 0}}, MaxSpeed{3}, Seek{target});
  RunTicks(world, 270);
  for (int tick = 0; tick < 100; ++tick) {
    RunTicks(world, 1);
    ASSERT_LT(Distance(edit.Position(bee), target), 0.5_fx);
  }
}

TEST(Steering, SurvivesAnyValueThatASystemWrites) {
  World world = MakeWorld({.dimensions = 3});
  const WorldEditor<> edit(world);
  for (const Fixed a : {Fixed::Min(), Fixed(), Fixed::Epsilon(), Fixed::Max()}) {
    for (const Fixed b : {Fixed::Min(), Fixed(), Fixed::Max()}) {
      edit.Spawn(Position{{a, b, a}}, Velocity{{b, a, b}}, Neighbors{a}, Separation{b, a}, Alignment{b},
                 Cohesion{a}, Seek{{b, b, a}, b}, MaxSpeed{a});
    }
  }
  World plain(world.state(), {.simd = false});
  RunTicks(world, 5);
  RunTicks(plain, 5);
  EXPECT_EQ(world.state().Hash(), plain.state().Hash());
}

}  // namespace
}  // namespace tactus
