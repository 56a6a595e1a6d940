#include <set>

#include "sim/systems/prediction.h"
#include "sim/systems/prediction/seeds.h"
#include "tests/secrets/espionage.h"

namespace tactus::testing {
namespace {

using ::testing::IsEmpty;
using Editor = WorldEditor<>;

class RandomTest : public SecretsTest {
 protected:
  static void Roll(Editor world, Entity die) {
    world.Notify(Report{NextRandom(world, die).IntBetween(0, INT64_MAX - 1)});
  }
  void ExpectPredicted(size_t rolls) const {
    const std::vector<int64_t> numbers = Heard(owner_);
    EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), rolls);
    EXPECT_EQ(Heard(owner_, EventStatus::kPredicted), numbers);
    EXPECT_THAT(Heard(owner_, EventStatus::kCancelled), IsEmpty());
  }
};

TEST_F(RandomTest, APredictedSpawnAgreesWithTheServerFromItsFirstTick) {
  Start();
  Spawn("Unit");  // So that the server's ids are not the predictor's.
  Do([](Editor world) {
    for (int i = 0; i < 3; ++i) Roll(world, world.Spawn(EntityProtoId("Die"), GhostOwner{1}));
  });
  ExpectPredicted(3);
}

TEST_F(RandomTest, AStreamThatHasNoSpawnKeyAgreesFromItsFirstDraw) {
  Start();
  const Entity shared = Spawn("Die", Ghost{.mode = GhostMode::kPredicted}), given = Spawn("Die");
  const Entity taken = Spawn("Unit", Ghost{.mode = GhostMode::kOwnerPredicted}, GhostOwner{3});
  Edit([=](Editor world) {
    world.Add(given, GhostOwner{1});
    world.Add(taken, GhostOwner{1});
    world.Add(taken, RandomStream());
  });
  Do([=](Editor world) {
    for (const Entity die : {shared, given, taken}) Roll(world, die);
  });
  ExpectPredicted(3);
}

TEST_F(RandomTest, AClientHasNeitherTheWorldsSeedNorAnotherPlayers) {
  Start();
  const WorldState truth = server_->State();
  for (const Player* player : {ally_, enemy_, spectator_}) {
    const Content& content = (*player)->world()->content();
    EXPECT_EQ(content.settings().seed, 0);
    EXPECT_EQ(internal::SharedSeed(content), internal::SharedSeed(truth.content()));
    EXPECT_NE(internal::PlayerSeed(content, 1), internal::PlayerSeed(truth.content(), 1));
    EXPECT_NE(internal::ServerSeed(content), internal::ServerSeed(truth.content()));
  }
}

}  // namespace
}  // namespace tactus::testing
