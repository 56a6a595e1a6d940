#include <map>
#include <set>

#include "examples/arena/bots.h"
#include "examples/arena/pickups.h"
#include "examples/arena/players.h"
#include "examples/arena/score.h"
#include "examples/arena/tests/fixture.h"
#include "sim/ecs/ghost.h"

namespace tactus::arena {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

using PlayersTest = ArenaTest;
using PickupsTest = ArenaTest;
using BotsTest = ArenaTest;

TEST_F(PlayersTest, EachHasAnAvatarFromJoinToLeaveEvenIfItIsPaused) {
  Start();
  const Entity first = Join(1, {0, 0});
  const Entity second = Join(7, {0, 0});
  Apply({UpdateCommand{.entity = first, .paused = true}});
  Apply({LeaveCommand{1}});
  EXPECT_FALSE(view().IsAlive(first));
  EXPECT_EQ(Get<Avatar>(second).player, 7);
}

TEST_F(PlayersTest, AnInputMovesItsOwnAvatarAndNeverFasterThanMaxSpeed) {
  Start();
  const Entity stroller = Join(1, {0, 0});
  const Entity cheat = Join(2, {0, 0});
  Hold(1, {.move = {0.5_fx, 0}});
  Hold(2, {.move = {Fixed::Max(), Fixed::Min()}});
  Step(30);
  EXPECT_LT(Distance(view().Position(stroller), {3, 0}), 0.001_fx);
  EXPECT_LT(Distance(view().Position(cheat), {4.2426_fx, -4.2426_fx}), 0.001_fx);
}

TEST_F(PickupsTest, APadRestocksOnItsTimerAndHoldsOneItem) {
  Start("spawn: [{prototype: HealthPad, at: [3, 4]}]");
  Step(239);
  EXPECT_EQ(view().Count<With<Pickup>>(), 0);
  Step();
  EXPECT_EQ(view().Count<With<Pickup>>(), 1);
  Step(300);
  EXPECT_EQ(view().Count<With<Pickup>>(), 1);

  const Entity patient = Join(1, {3, 4});
  Set(patient, Health{.current = 10, .max = 500});
  Step(179);
  EXPECT_EQ(Get<Health>(patient).current, 60);
  Step();
  EXPECT_EQ(Get<Health>(patient).current, 110) << "the third interval ends at tick 720";
}

TEST_F(PickupsTest, AMedkitGoesToTheNearestWhoNeedsItAndStopsAtFullHealth) {
  Start();
  const Entity medkit = Spawn("Medkit", {0, 0});
  Join(1, {0, 0});
  Step();
  EXPECT_TRUE(view().IsAlive(medkit));

  const Entity farther = Join(2, {1, 0});
  const Entity nearer = Join(3, {0.5_fx, 0});
  Set(farther, Health{.current = 90});
  Set(nearer, Health{.current = 90});
  Step();
  EXPECT_FALSE(view().IsAlive(medkit));
  EXPECT_EQ(Get<Health>(nearer).current, 100);
  EXPECT_EQ(Get<Health>(farther).current, 90);
}

TEST_F(PickupsTest, ACrateChangesTheWeaponAndASecondOneStays) {
  Start();
  const Entity avatar = Join(1, {0, 0});
  Spawn("ShotgunCrate", {0, 0});
  Spawn("ShotgunCrate", {0, 0});
  Step();
  EXPECT_EQ(Get<Armed>(avatar).in_hand(), ProtoId<Weapon>("Shotgun"));
  EXPECT_EQ(view().Count<With<Pickup>>(), 1);
  EXPECT_THAT(log_.back(), HasSubstr("picked up Shotgun crate"));
}

TEST_F(PickupsTest, LootFollowsItsWeights) {
  Start();
  Random random(1);
  std::map<std::optional<EntityProtoId>, int> counts;
  for (int i = 0; i < 4000; ++i) ++counts[Roll(*view().content().Find(ProtoId<LootTable>("Guns")), random)];
  EXPECT_EQ(counts.size(), 2);
  EXPECT_NEAR(counts[EntityProtoId("RailgunCrate")], 1000, 100);
  EXPECT_EQ(Roll(LootTable(), random), std::nullopt);
}

TEST_F(BotsTest, ABotCrossesTheArenaToKillAPlayerWhoStandsStill) {
  Start();
  const Entity bot = Spawn("Veteran", {-18, -18});
  const Entity player = Join(1, {18, 18});
  Step(450);
  EXPECT_THAT(Sent<KillEvent>(), Contains(testing::FieldsAre(player, bot)));
}

TEST_F(BotsTest, AWoundedBotFetchesAMedkit) {
  Start();
  const Entity bot = Spawn("Rookie", {0, 0});
  Spawn("Medkit", {0, 8});
  Step(60);
  EXPECT_EQ(view().Position(bot), Vec3());
  Set(bot, Health{.current = 10});
  Step(60);
  EXPECT_EQ(Get<Health>(bot).current, 60);
}

TEST_F(BotsTest, TheyPlayAWholeMatchByThemselvesAndEveryEntityIsAGhost) {
  StartMatch();
  for (int tick = 0; tick < 3000; ++tick) {
    Step();
    ASSERT_EQ(view().Count<Without<Ghost>>(), 0);
  }
  std::set<ProtoId<Weapon>> weapons;
  for (const ShotEvent& shot : Sent<ShotEvent>()) weapons.insert(shot.weapon);
  EXPECT_EQ(weapons.size(), 3);
  EXPECT_GE(Sent<KillEvent>().size(), 30);
  EXPECT_GE(Sent<RoundWonEvent>().size(), 1);
  EXPECT_THAT(log_, Contains(HasSubstr("picked up Medkit")));
  EXPECT_FALSE(view().content().game().has_server_only_systems());
}

}  // namespace
}  // namespace tactus::arena
