#include <array>
#include <string>
#include <vector>

#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

std::vector<Entity> IterationOrder(const World& world) {
  std::vector<Entity> order;
  WorldView(world.state()).Each([&](Entity entity) { order.push_back(entity); });
  return order;
}

// The hash at each of ticks 0 to `last`.
std::vector<uint64_t> BusyHashes(int last, const WorldOptions& options = {}) {
  World world = MakeBusyWorld(options);
  std::vector<uint64_t> hashes = {world.state().Hash()};
  for (int tick = 0; tick < last; ++tick) {
    RunTicks(world, 1);
    hashes.push_back(world.state().Hash());
  }
  return hashes;
}

TEST(Rollback, MispredictedSpawnsAndADespawnLeaveNoTrace) {
  World peer = MakeWorld();
  const std::vector<Entity> grunts = Apply(peer, {SpawnCommand{kGrunt, 4}}).spawned;
  World predictor(peer.state());
  WorldState confirmed;
  predictor.Save(confirmed);
  ASSERT_TRUE(IsOk(predictor.Step({.commands = {{SpawnCommand{kBomb}},
                                                {SpawnCommand{.prototype = kGrunt, .speed = 1}},
                                                {SpawnCommand{kTank}},
                                                {DespawnCommand{{grunts[1]}}}}})));
  predictor.Restore(confirmed);
  const Frame actual{
      .commands = {{SpawnCommand{kTank}}, {SpawnCommand{.prototype = kBomb, .count = 2, .speed = 1}}}};
  ASSERT_TRUE(IsOk(peer.Step(actual)) && IsOk(predictor.Step(actual)));
  EXPECT_EQ(predictor.report().commands[1].spawned, peer.report().commands[1].spawned);
  EXPECT_EQ(IterationOrder(predictor), IterationOrder(peer));
  EXPECT_EQ(predictor.state().Hash(), peer.state().Hash());
  EXPECT_EQ(WriteImage(predictor.state()), WriteImage(peer.state()));
}

TEST(Rollback, AClientThatMispredictsEveryTickAgreesWithTheServer) {
  const std::vector<uint64_t> hashes = BusyHashes(400);
  World client = MakeBusyWorld({.role = WorldOptions::Role::kClient, .chunk_shift = 2});
  std::array<WorldState, 3> ring;
  for (size_t tick = 0; tick < hashes.size(); ++tick) {
    ASSERT_EQ(client.state().Hash(), hashes[tick]) << tick;
    WorldState& saved = ring[tick % ring.size()];
    client.Save(saved);
    Apply(client, {SpawnCommand{.prototype = kTank, .speed = 1}});
    RunTicks(client, 3);
    client.Restore(saved);
    RunTicks(client, 1);
  }
}

TEST(Saves, AnImageFromEveryTickOfABusyRunRunsOnToTheSameHashes) {
  constexpr int kSaves = 100;
  constexpr int kRunOn = 500;
  const std::vector<uint64_t> hashes = BusyHashes(kSaves + kRunOn);
  World original = MakeBusyWorld({.chunk_shift = 0});
  // A game object of its own, as in a new process.
  const std::shared_ptr<const Game> game = MakeBusyWorld().state().content().shared_game();
  for (int tick = 0; tick < kSaves; ++tick, RunTicks(original, 1)) {
    World loaded(*ReadImage(game, WriteImage(original.state())));
    ASSERT_EQ(loaded.state().Hash(), hashes[tick]) << tick;
    RunTicks(loaded, kRunOn);
    ASSERT_EQ(loaded.state().Hash(), hashes[tick + kRunOn]) << tick;
  }
}

TEST(Saves, AStateCanBeReusedForAnotherWorld) {
  World busy = MakeBusyWorld();
  RunTicks(busy, 50);
  World fork = Reloaded(busy);
  World sibling(busy.state());
  WorldState shared;
  for (int round = 0; round < 30; ++round) {
    for (World* world : {&busy, &sibling, &fork}) {
      Apply(*world, {SpawnCommand{world == &busy ? kBomb : kLamp}});
      RunTicks(*world, 2);
      world->Save(shared);
      ASSERT_EQ(WriteImage(shared), WriteImage(world->state()));
    }
  }
}

}  // namespace
}  // namespace tactus::test
