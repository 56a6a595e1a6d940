#include "hwy/targets.h"
#include "sim/ecs/testing/allocation_counter.h"
#include "sim/systems/steering/test_agents.h"

namespace tactus {
namespace {

struct Crowd {
  int dimensions;
  int count;
  // Of the area's corner from the origin, and of the area.
  Fixed offset;
  Fixed side;
  Fixed range = 4;
  Fixed speed = 6;
  // Whether agents differ, and use every behaviour.
  bool mixed = true;
};

void AddOddities(const WorldEditor<>& edit, Entity agent, int i, const Box& area) {
  const Fixed range = edit.Get<Neighbors>(agent).range;
  const auto view = static_cast<int16_t>(i % 5 == 0 ? 1 + i % 360 : 360);
  const auto groups = static_cast<uint16_t>(i % 7 == 0 ? 1 + i % 3 : kAllGroups);
  edit.Add(agent, SteeringGroups{static_cast<uint16_t>(1 + i % 3)});
  edit.Add(agent,
           Separation{range / (1 + i % 23), i % 9 == 0 ? kMaxSteeringWeight : 1, i % 50, view, groups});
  if (i % 3 == 0) edit.Add(agent, Alignment{.range = range / (1 + i % 10), .field_of_view = view});
  if (i % 4 == 0) edit.Add(agent, Cohesion{.weight = i % 100, .groups = groups});
  if (i % 13 == 0) edit.Remove<Separation>(agent);
  if (i % 13 == 1) edit.Add(agent, Wander()), edit.Add(agent, AvoidObstacles());
  if (i % 13 == 2)
    edit.Add(agent, Pursue{.groups = 2}), edit.Add(agent, Agility{.acceleration = 9, .turn_rate = 90});
  if (i % 13 == 3) edit.Add(agent, Evade{.groups = 1}), edit.Add(agent, StayInBounds{.box = area});
  if (i % 13 == 4) edit.Add(agent, Arrive{.target = area.min}), edit.Add(agent, KeepHeight());
  if (i % 100 == 5) edit.Spawn(Position{edit.random().Inside(area)}, Obstacle{.radius = range / 2});
}

World WorldOf(const Crowd& crowd) {
  World world = MakeWorld({.dimensions = crowd.dimensions});
  const WorldEditor<> edit(world);
  const Vec3 axes{1, 1, crowd.dimensions - 2};
  const Box area{axes * crowd.offset, axes * (crowd.offset + crowd.side)};
  for (int i = 0; i < crowd.count; ++i) {
    const Position position{edit.random().Inside(area)};
    const Velocity velocity{edit.RandomDirection() * (i % 50 == 0 ? 0 : crowd.speed)};
    const Entity agent = edit.Spawn(position, velocity, Neighbors{crowd.range}, Separation{crowd.range / 2},
                                    Alignment(), Cohesion(), MaxSpeed{crowd.speed});
    if (crowd.mixed) AddOddities(edit, agent, i, area);
  }
  return world;
}

uint64_t HashAfterSteering(const World& start, const WorldOptions& options) {
  World world(start.state(), options);
  RunTicks(world, 3);
  return world.state().Hash();
}

void ExpectSameBitsOnEveryPath(const World& start) {
  const uint64_t plain = HashAfterSteering(start, {.simd = false});
  for (const size_t threads : {2, 7}) {
    BackwardsExecutor executor(threads);
    EXPECT_EQ(HashAfterSteering(start, {.executor = &executor, .chunk_shift = threads == 2 ? 0u : 5u}),
              plain);
  }
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(HashAfterSteering(start, {}), plain) << hwy::TargetName(target);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Steering, GivesTheSameBitsForEveryInstructionSetThreadCountAndChunkSize) {
  const Crowd crowds[] = {
      {2, 8000, 0, 160, 4, 6, false},
      {3, 3000, -20, 40, 4, 6, false},
      {2, 3000, 0, 100},
      {3, 3000, -20, 40},
      {2, 2100, 0, 0, 4, 6, false},                     // One spot.
      {2, 1000, 0, 1},                                  // One clump.
      {3, 1000, 0, 9},                                  // Every cell is over the cap.
      {2, 500, -1'000'000'000'000, 2'000'000'000'000},  // A huge, empty world.
      {3, 2100, 0, 140},                                // Sparse, but with neighbours.
      {2, 500, 100'000'000'000'000, 40},                // Far from the origin.
      {3, 500, 0, 2'000'000, kMaxSteeringRange, 1'000'000},
      {2, 500, 0, 0.01_fx, 0.001_fx, 0.001_fx},
  };
  for (const Crowd& crowd : crowds) {
    SCOPED_TRACE(&crowd - crowds);
    ExpectSameBitsOnEveryPath(WorldOf(crowd));
  }
}

TEST(Steering, ADistantAgentThatMakesTheGridSparseChangesNobodyElse) {
  for (const int dimensions : {2, 3}) {
    std::vector<Vec3> ends[2];
    for (const bool sparse : {false, true}) {
      World world = WorldOf({dimensions, 600, 0, 30, 4, 6, false});
      const WorldEditor<> edit(world);
      if (sparse)
        edit.Spawn(Position{{9'000'000, 9'000'000, 9'000'000 * (dimensions - 2)}}, Velocity(), Neighbors());
      RunTicks(world, 5);
      edit.Each<With<Cohesion>>([&](const Position& position) { ends[sparse].push_back(position.value); });
    }
    EXPECT_EQ(ends[0], ends[1]);
  }
}

TEST(Steering, KeepsNoStateOutsideTheWorldAndAllocatesNothingOnceSteady) {
  World world = WorldOf({2, 400, 0, 40});
  WorldState start;
  world.Save(start);
  RunTicks(world, 40);
  const uint64_t hash = world.state().Hash();
  world.Restore(start);
  EXPECT_EQ(test::CountAllocations([&] { RunTicks(world, 40); }), 0u);
  EXPECT_EQ(world.state().Hash(), hash);
}

TEST(Steering, SurvivesAnyValueThatASystemWrites) {
  Pen pen({.dimensions = 3});
  for (const Fixed a : {Fixed::Min(), Fixed(), Fixed::Epsilon(), Fixed(3), Fixed::Max()}) {
    for (const Fixed b : {Fixed::Min(), Fixed(), Fixed(3), Fixed::Max()}) {
      const Vec3 u{a, b, a};
      const Vec3 v{b, a, b};
      const TimeSpan time = TimeSpan::FromRaw(a.raw());
      const auto agent = [&](const auto&... behaviors) {
        pen.Agent(u, v, MaxSpeed{a}, Radius{b}, Agility{b, a, b}, behaviors...);
        pen.Agent(v, u, MaxSpeed{b}, behaviors...);
      };
      agent(Neighbors{a}, Separation{b, a, INT32_MIN, -1, 0}, Alignment{a, b, INT32_MAX}, Cohesion{b, a});
      agent(Seek{v, {}, a, b}, Arrive{u, {}, b, a, b}, Pursue{v, {}, b, time, a, 0, 1}, SteeringGroups{1});
      agent(Flee{v, {}, a, b}, Evade{u, {}, b, time, a, 0, 3}, GoForward{a, b}, Wander{{}, {}, time, b, a});
      agent(KeepHeight{a, b, a}, StayInBounds{Box{u, v}, b, a}, AvoidObstacles{time, b, a}, FollowPath{a, b});
      for (const ObstacleShape shape : {ObstacleShape::kSphere, ObstacleShape::kBox, ObstacleShape::kWall})
        pen.edit.Spawn(Position{u}, Obstacle{.shape = shape, .radius = b, .size = v});
    }
  }
  ExpectSameBitsOnEveryPath(pen.world);
}

}  // namespace
}  // namespace tactus
