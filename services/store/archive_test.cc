#include "services/store/archive.h"

#include "services/host/test_game.h"
#include "services/store/test_support.h"
#include "sim/ecs/world.h"

namespace tactus::testing {
namespace {

TEST(ArchiveTest, GivesBackTheSameState) {
  World world = *World::Create(TestScene(100));
  ASSERT_TRUE(world.Step().ok());
  const WorldState state = Unarchive(TestGame(), Archive(world.state()).value()).value();
  EXPECT_EQ(state.Hash(), world.state().Hash());
  EXPECT_EQ(state.frame(), 1);
}

TEST(ArchiveTest, AnyChangedOrMissingByteIsFound) {
  const std::string archive = Archive(World::Create(TestScene(3))->state()).value();
  for (size_t i = 0; i < archive.size(); ++i) {
    std::string damaged = archive;
    damaged[i] ^= 1;
    ASSERT_THAT(Unarchive(TestGame(), damaged), FailsWith(Code::kDataLoss, "damaged"));
    ASSERT_THAT(Unarchive(TestGame(), archive.substr(0, i)), FailsWith(Code::kDataLoss, "damaged"));
  }
}

}  // namespace
}  // namespace tactus::testing
