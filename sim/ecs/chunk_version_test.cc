#include "sim/ecs/system.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

TEST(ChunkVersions, AreEqualOnlyForEqualValuesAndComeBackWithARewind) {
  World world = *World::Create({*Content::Create(*GameBuilder().Build(), WorldSettings())});
  const WorldEditor<> edit(world);
  const Entity entity = edit.Spawn(Position(), Velocity());
  const auto version = [&] {
    ChunkVersion found;
    edit.EachWholeChunk<With<Position>>(
        [&](const EntityChunk& chunk) { found = edit.VersionOf<Position>(chunk); });
    return found;
  };
  EXPECT_FALSE(version().SameAs(version()));  // It is still open to writes.
  WorldState saved;
  world.Save(saved);
  const ChunkVersion first = version();
  edit.Edit<Velocity>(entity).value.x = 1;
  EXPECT_TRUE(version().SameAs(first));

  edit.Edit<Position>(entity).value.x = 1;
  edit.SealWrites();
  const ChunkVersion moved = version();
  EXPECT_FALSE(moved.SameAs(first));
  EXPECT_TRUE(moved.SameAs(version()));
  world.Restore(saved);
  EXPECT_TRUE(version().SameAs(first));
  edit.Spawn(Position(), Velocity());
  edit.SealWrites();
  EXPECT_FALSE(version().SameAs(first));
}

}  // namespace
}  // namespace tactus::test
