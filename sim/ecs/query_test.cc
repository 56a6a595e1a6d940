#include <algorithm>
#include <vector>
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

// Chunks of two rows, so that a few entities cross several.
class Queries : public ::testing::Test {
 protected:
  // The `current` of each Health visited, sorted. Each, EachChunk and Count must agree.
  template <class... Filters>
  std::vector<int64_t> Visited() const {
    std::vector<int64_t> by_entity, by_chunk;
    view_.Each<Filters...>([&](const Health& health) { by_entity.push_back(health.current); });
    view_.EachChunk<Filters...>([&](std::span<const Health> healths) {
      for (const Health& health : healths) by_chunk.push_back(health.current);
    });
    EXPECT_EQ(by_chunk, by_entity);
    EXPECT_EQ((view_.Count<With<Health>, Filters...>()), by_entity.size());
    std::ranges::sort(by_entity);
    return by_entity;
  }

  std::vector<Entity> SpawnHealthy(int count) const {
    std::vector<Entity> entities(count);
    for (int i = 0; i < count; ++i) entities[i] = edit_.Spawn(Health{i}, Shield{i});
    return entities;
  }

  World world_ = MakeWorld({.chunk_shift = 1});
  const WorldEditor<> edit_{world_};
  const WorldView view_{world_.state()};
};

TEST_F(Queries, FiltersChooseTheEntities) {
  const std::vector<Entity> all = SpawnHealthy(5);
  edit_.SetEnabled<Shield>(all[0], false);
  edit_.SetEnabled<Shield>(all[3], false);
  edit_.Pause(all[4]);
  edit_.Spawn(Health{5}, Hostile());
  edit_.Spawn(kBomb, Health{6});
  edit_.Spawn<Domain::kMarker>(Health{7});
  edit_.Spawn(Hostile());
  EXPECT_THAT(Visited(), ElementsAre(0, 1, 2, 3, 5, 6));
  EXPECT_THAT(Visited<With<Hostile>>(), ElementsAre(5));
  EXPECT_THAT(Visited<With<Waypoint>>(), ElementsAre(6));
  EXPECT_THAT(Visited<With<Shield>>(), ElementsAre(1, 2));
  EXPECT_THAT((Visited<Without<Shield>, Without<Hostile>>()), ElementsAre(0, 3, 6));
  EXPECT_THAT((Visited<With<Shield>, IncludeDisabled>()), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT((Visited<IncludeDisabled, Without<Shield>>()), ElementsAre(5, 6));
  EXPECT_THAT((Visited<With<Shield>, IncludePaused>()), ElementsAre(1, 2, 4));
  EXPECT_THAT(Visited<InDomain<Domain::kMarker>>(), ElementsAre(7));
}

TEST_F(Queries, AnOptionalComponentIsNullWhenAbsentOrDisabled) {
  const std::vector<Entity> all = SpawnHealthy(3);
  edit_.Remove<Shield>(all[0]);
  edit_.SetEnabled<Shield>(all[1], false);
  edit_.Each(
      [](Health& health, Shield* shield) { health.current = shield == nullptr ? -1 : ++shield->strength; });
  EXPECT_THAT(Visited(), ElementsAre(-1, -1, 3));
}

TEST_F(Queries, SpansLineUpWithTheirEntities) {
  const std::vector<Entity> all = SpawnHealthy(7);
  edit_.SetEnabled<Shield>(all[2], false);
  edit_.Add(all[5], Velocity{{9, 0, 0}});
  edit_.EachChunk([&](std::span<const Entity> entities, std::span<Health> healths,
                      std::span<const Shield> shields, std::optional<std::span<const Velocity>> velocities) {
    for (size_t i = 0; i < entities.size(); ++i) {
      EXPECT_EQ(entities[i], all[shields[i].strength]);
      healths[i].current += velocities ? (*velocities)[i].value.x.FloorToInt() * 10 : 10;
    }
  });
  EXPECT_THAT(Visited(), ElementsAre(2, 10, 11, 13, 14, 16, 95));
}

TEST_F(Queries, TablesComeInOrderOfNameWhicheverWasMadeFirst) {
  const Entity velocity = edit_.Spawn(Velocity());
  const Entity health = edit_.Spawn(Health());
  const Entity position = edit_.Spawn(Position());
  std::vector<Entity> order;
  view_.Each([&](Entity entity) { order.push_back(entity); });
  EXPECT_THAT(order, ElementsAre(health, position, velocity));
}

TEST_F(Queries, StructuralChangesWaitForTheOutermostQuery) {
  SpawnHealthy(5);
  edit_.Each([&](Entity entity, Health& health) {
    edit_.Each([&](Entity) { health.current % 2 == 0 ? edit_.Despawn(entity) : edit_.Add<Hostile>(entity); });
    EXPECT_EQ(edit_.IsDespawning(entity), health.current % 2 == 0);
    EXPECT_EQ(edit_.Count<Without<Hostile>>(), 5u);
    health.current += 10;
  });
  EXPECT_THAT(Visited(), ElementsAre(11, 13));
  EXPECT_THAT(Visited<With<Hostile>>(), ElementsAre(11, 13));
}

TEST_F(Queries, WaitingChangesApplyInTheOrderAsked) {
  const std::vector<Entity> all = SpawnHealthy(4);
  edit_.Each([&](Entity entity) {
    if (entity != all[0]) return;
    edit_.Remove<Health>(all[0]), edit_.Add(all[0], Health{20}), edit_.Add(all[0], Health{21});
    edit_.Add(all[1], Health{22}), edit_.Remove<Health>(all[1]);
    edit_.Despawn(all[3]), edit_.Despawn(all[2]), edit_.Despawn(all[3]), edit_.Add(all[2], Health{23});
  });
  EXPECT_THAT(Visited(), ElementsAre(21));
  EXPECT_EQ(edit_.Spawn(Hostile()).slot(), all[2].slot());
}

TEST_F(Queries, AnEntitySpawnedMeanwhileCanBeEditedButIsNotVisited) {
  SpawnHealthy(3);
  edit_.Each([&](const Health& health) {
    edit_.Edit<Health>(edit_.Spawn(health, Shield())).current += 10;
    edit_.Add<Hostile>(edit_.Spawn(health, Velocity()));
    EXPECT_EQ(edit_.Count(), 3u);
  });
  EXPECT_THAT(Visited<Without<Hostile>>(), ElementsAre(0, 1, 2, 10, 11, 12));
  EXPECT_THAT(Visited<With<Hostile>>(), ElementsAre(0, 1, 2));
}

TEST_F(Queries, WholeChunksComeInAQuerysOrderAndOnlyMarkedEditsAreNoted) {
  const std::vector<Entity> all = SpawnHealthy(6);
  edit_.Spawn(Position());
  edit_.SetEnabled<Shield>(all[1], false);
  RunTicks(world_, 1);
  std::vector<EntityChunk> chunks;
  std::vector<Entity> entities;
  view_.EachWholeChunk<With<Health>>([&](const EntityChunk& chunk) {
    chunks.push_back(chunk);
    entities.insert(entities.end(), chunk.entities().begin(), chunk.entities().end());
  });
  ASSERT_EQ(entities, all);
  ASSERT_EQ(chunks.size(), 3);
  EXPECT_EQ(chunks[0].Read<Shield>().size(), 2);
  EXPECT_TRUE(chunks[0].Read<Position>().empty());
  EXPECT_EQ(edit_.EditUnmarked<Position>(chunks[0]), nullptr);
  EXPECT_EQ(chunks[0].FindEnabled(TypeOf<Shield>(), 0),
            reinterpret_cast<const std::byte*>(view_.Find<Shield>(all[0])));
  EXPECT_EQ(chunks[0].FindEnabled(TypeOf<Shield>(), 1), nullptr);

  EXPECT_EQ(edit_.EditUnmarked<Health>(chunks[0]), view_.Find<Health>(all[0]));
  edit_.EditUnmarked<Health>(chunks[1])[1].current = 20;
  edit_.MarkEdited<Health>(chunks[1]);
  EXPECT_EQ(view_.Find<Health>(all[3])->current, 20);
  EXPECT_TRUE(view_.ChangedSince<Health>(all[3], 1));
  EXPECT_FALSE(view_.ChangedSince<Health>(all[0], 1));
}

TEST_F(Queries, ChangeVersionsNoteEveryKindOfWriteAndNoRead) {
  const std::vector<Entity> all = SpawnHealthy(6);
  const Entity bomb = edit_.Spawn(kBomb);
  RunTicks(world_, 1);
  edit_.Each([](const Health&, const Shield*) {});
  edit_.Edit<Health>(all[2]).current = 20;
  edit_.SetEnabled<Shield>(all[4], false);
  EXPECT_FALSE(view_.ChangedSince<Waypoint>(bomb, 1));
  edit_.EditItems<Waypoint>(bomb).Clear();
  std::vector<Entity> changed;
  view_.EachChunkChangedSince<Health>(1, [&](std::span<const Entity> entities) {
    changed.insert(changed.end(), entities.begin(), entities.end());
  });
  EXPECT_THAT(changed, ElementsAre(all[2], all[3]));
  EXPECT_TRUE(view_.ChangedSince<Shield>(all[4], 1) && view_.ChangedSince<Waypoint>(bomb, 1));
  EXPECT_FALSE(view_.ChangedSince<Shield>(all[2], 1) || view_.ChangedSince<Health>(all[2], 2));
  edit_.Each([](Health&) {});
  EXPECT_TRUE(view_.ChangedSince<Health>(all[0], 1));
}

TEST_F(Queries, ARewindCountsAsAChangeToWhatItUndoes) {
  const std::vector<Entity> all = SpawnHealthy(4);
  WorldState saved;
  world_.Save(saved);
  RunTicks(world_, 5);
  edit_.Edit<Health>(all[0]).current = 9;
  RunTicks(world_, 5);
  world_.Restore(saved);
  world_.Save(saved);
  for (const WorldView view : {view_, WorldView(saved)}) {
    EXPECT_TRUE(view.ChangedSince<Health>(all[0], 10));
    EXPECT_FALSE(view.ChangedSince<Health>(all[3], 1));
  }
}

TEST_F(Queries, AnEntityThatARestoreBringsBackHasChanged) {
  WorldState without, with;
  world_.Save(without);
  const Entity entity = edit_.Spawn(Health());
  RunTicks(world_, 5);
  world_.Save(with);
  world_.Restore(without);
  world_.Restore(with);
  EXPECT_TRUE(view_.ChangedSince<Health>(entity, 5));
}

}  // namespace
}  // namespace tactus::test
