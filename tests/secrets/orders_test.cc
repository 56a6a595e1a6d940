#include "sim/systems/steering.h"
#include "tests/secrets/espionage.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using Editor = WorldEditor<>;

constexpr Vec3 kGoal{900, 700, 0};

class OrdersTest : public SecretsTest {
 protected:
  template <class... Components>
  Entity SendWalker(const Components&... components) {
    const Entity walker = Spawn("Walker", Seek{.target = kGoal}, components...);
    Edit([=](Editor world) { world.EditItems<PathPoint>(walker).Append({kGoal}); });
    return walker;
  }
  // Which of the owner, the ally, the enemy and the spectator know where it is going.
  std::vector<bool> WhoKnows(Entity walker) const {
    std::vector<bool> knows;
    for (const Player* player : {owner_, ally_, enemy_, spectator_}) {
      const WorldView world = (*player)->world().value();
      EXPECT_TRUE(world.IsAlive(walker));
      knows.push_back(world.Has<Seek>(walker) && world.Find<Seek>(walker)->target == kGoal);
      EXPECT_EQ(world.Items<PathPoint>(walker).size(), knows.back() ? 1 : 0);
    }
    return knows;
  }
};

TEST_F(OrdersTest, TheyGoToAUnitsOwnerAndTeamOrToAllIfItHasNeither) {
  Start();
  EXPECT_THAT(WhoKnows(SendWalker(GhostOwner{1})), ElementsAre(true, true, false, false));
  EXPECT_THAT(WhoKnows(SendWalker(GhostTeam{2})), ElementsAre(false, false, true, false));
  EXPECT_THAT(WhoKnows(SendWalker(GhostOwner{1}, GhostTeam{2})), ElementsAre(true, false, true, false));
  EXPECT_THAT(WhoKnows(SendWalker(GhostOwner{99})), ElementsAre(false, false, false, false));
  EXPECT_THAT(WhoKnows(SendWalker()), ElementsAre(true, true, true, true));
}

TEST_F(OrdersTest, TheyFollowAChangeOfOwnerOrOfASeatsTeam) {
  Start();
  const Entity walker = SendWalker(GhostOwner{1});
  Edit([](Editor world) { world.SetTeam(1, 2); });
  EXPECT_THAT(WhoKnows(walker), ElementsAre(true, false, true, false));
  Edit([](Editor world) { world.SetTeam(1, std::nullopt); });
  EXPECT_THAT(WhoKnows(walker), ElementsAre(true, false, false, false));
  Edit([=](Editor world) { world.Add(walker, GhostOwner{2}); });
  EXPECT_THAT(WhoKnows(walker), ElementsAre(false, true, false, false));
}

TEST_F(OrdersTest, ASceneCanOpenThem) {
  Start(Rule::kNone,
        "replication: {overrides: [{path: Seek, send_to: all}, {path: PathPoints, send_to: all}]}");
  EXPECT_THAT(WhoKnows(SendWalker(GhostOwner{1})), ElementsAre(true, true, true, true));
}

TEST_F(OrdersTest, AnEnemyThatPredictsTheUnitLacksThemToo) {
  Start();
  const Entity walker = SendWalker(GhostOwner{1}, Ghost{.mode = GhostMode::kPredicted});
  EXPECT_THAT(WhoKnows(walker), ElementsAre(true, true, false, false));
}

}  // namespace
}  // namespace tactus::testing
