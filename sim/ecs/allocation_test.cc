#include <array>

#include "sim/ecs/testing/allocation_counter.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/systems/builtins.h"
#include "sim/systems/lifetime.h"
#include "sim/systems/spawner.h"
#include "sim/systems/steering.h"

namespace tactus::test {
namespace {

// Steps as a rollback client does: save, hash, run ahead, rewind, and run again.
class Rewinder {
 public:
  size_t AllocationsOver(int ticks, World& world, const Frame& frame) {
    return CountAllocations([&] {
      for (int i = 0; i < ticks; ++i) {
        WorldState& saved = ring_[i % ring_.size()];
        world.Save(saved);
        const uint64_t hash = saved.Hash();
        RunTicks(world, 1);
        world.Restore(saved);
        ASSERT_EQ(world.state().Hash(), hash);
        ASSERT_TRUE(world.Step(frame).ok());
      }
    });
  }

 private:
  std::array<WorldState, 4> ring_;
};

// Its random changes keep reaching new peaks of size, so it is measured over ticks that it has run before.
TEST(Allocations, ABusyWorldMakesNoneOnceItHasGrown) {
  for (const auto role : {WorldOptions::Role::kServer, WorldOptions::Role::kClient}) {
    World world = MakeBusyWorld({.role = role});
    const Frame frame{.inputs = {{1, ToValue(Pad{-1, "left"}).lanes}}};
    RunTicks(world, 50);
    WorldState start;
    world.Save(start);
    Rewinder rewinder;
    EXPECT_GT(rewinder.AllocationsOver(300, world, frame), 0u);
    world.Restore(start);
    rewinder.AllocationsOver(300, world, frame);
    world.Restore(start);
    EXPECT_EQ(rewinder.AllocationsOver(300, world, frame), 0u);
  }
}

TEST(Allocations, AFlockWithSpawnersAndLifetimesMakesNone) {
  const EntityProtoId boid("Boid"), spark("Spark"), fountain("Fountain");
  const Box bounds{{-30, -30, 0}, {30, 30, 0}};
  const auto content = Content::Create(
      *BuildGame(), {.dimensions = 2, .bounds = bounds},
      {{"Boid", "", {ToValue(Neighbors()), ToValue(Separation()), ToValue(Alignment()), ToValue(Cohesion())}},
       {"Spark", "", {ToValue(Lifetime())}},
       {"Fountain", "", {ToValue(Spawner{.prototype = spark, .interval = kTick, .speed = 2})}}});
  World world = *World::Create({.content = *content,
                                .spawns = {{.prototype = boid, .count = 300, .area = bounds, .speed = 3},
                                           {.prototype = fountain, .count = 3, .area = bounds}}});
  Rewinder rewinder;
  rewinder.AllocationsOver(100, world, {});
  EXPECT_EQ(rewinder.AllocationsOver(200, world, {}), 0u);
  EXPECT_EQ(world.state().entity_count(), 300u + 3 + 3 * 30);
}

}  // namespace
}  // namespace tactus::test
