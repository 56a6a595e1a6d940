#include <cstdlib>

#include "gtest/gtest.h"
#include "race.h"
#include "services/content/inspect.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/world_image.h"
#include "sim/math/testing.h"
#include "sim/netplay/diagnosis/content_diff.h"
#include "sim/netplay/diagnosis/synctest.h"
#include "sim/netplay/random_play/random_players.h"

namespace tactus::race {
namespace {

Scene LoadRace() {
  return LoadScene(*BuildGame(DefineGame), ReadSceneSource(std::getenv("SCENE")).value()).value();
}

TEST(RulesTest, TheSceneIsSoundAndInSync) {
  EXPECT_EQ(CheckPaths(*BuildGame(DefineGame), {std::getenv("SCENE")}).value().prototypes, 1);
  EXPECT_FALSE(RunSyncTest(LoadRace(), {.ticks = 20})->fault);
}

TEST(RulesTest, ASceneCanNameTheGuest) {
  const SceneSource source{.scene = {"guest.yaml", "game: guest"}};
  EXPECT_EQ(LoadScene(*BuildGame(DefineGame), source).value().content->game().name(), "guest");
}

TEST(RulesTest, AnImageHasAllThatRandomPlayersDid) {
  World world = *World::Create(LoadRace());
  Random random(1);
  for (int i = 0; i < 20; ++i) ASSERT_TRUE(world.Step(RandomFrame(world.state(), random)).ok());
  const WorldState read = *ReadImage(*BuildGame(DefineGame), WriteImage(world.state()));
  EXPECT_EQ(DiffWorlds(read, world.state(), 1)->total, 0);
}

TEST(RulesTest, GoogleTestPrintsNumbers) { EXPECT_EQ(::testing::PrintToString(Fixed(3) / 2), "1.5"); }

}  // namespace
}  // namespace tactus::race
