#include "examples/arena/health.h"
#include "examples/arena/players.h"
#include "examples/arena/projectiles.h"
#include "examples/arena/respawn.h"
#include "examples/arena/score.h"
#include "examples/arena/tests/fixture.h"
#include "examples/arena/weapons.h"

namespace tactus::arena {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr Angle kWest = Angle::Degrees(180);

// Player 1 stands at the origin, and aims east at a target with no protection.
class CombatTest : public ArenaTest {
 protected:
  void StartDuel(std::string_view weapon, Vec2 target_at, std::string_view more = "") {
    Start(more);
    shooter_ = Join(1, {0, 0});
    target_ = Spawn("Player", target_at);
    Set(shooter_, Armed{.sidearm = ProtoId<Weapon>(weapon)});
  }
  int32_t HealthOf(Entity entity) const { return Get<Health>(entity).current; }
  size_t ProjectileCount() const { return view().Count<With<Projectile>>(); }

  Entity shooter_;
  Entity target_;
};

TEST_F(CombatTest, ABulletTravelsHurtsOnceAndIsSpent) {
  StartDuel("Pistol", {10, 0});
  Shoot(1);
  Step(8);
  EXPECT_EQ(HealthOf(target_), 100) << "it has gone 9 units of 9.4";
  Step();
  EXPECT_EQ(HealthOf(target_), 80);
  EXPECT_EQ(HealthOf(shooter_), 100);
  EXPECT_EQ(ProjectileCount(), 0);
  EXPECT_THAT(Sent<ShotEvent>(), ElementsAre(FieldsAre(shooter_, ProtoId<Weapon>("Pistol"), Angle())));
  EXPECT_THAT(Sent<HitEvent>(), ElementsAre(FieldsAre(target_, shooter_, 20)));
}

TEST_F(CombatTest, ABulletOf20UnitsATickHitsAtEveryDistance) {
  for (Fixed x = 0.25_fx; x <= 20; x += 0.5_fx) {
    StartDuel("Railgun", {x, 0.55_fx});
    Shoot(1);
    EXPECT_EQ(HealthOf(target_), 30) << ToString(x);
  }
}

TEST_F(CombatTest, ABulletHitsATargetThatRunsAtIt) {
  for (Fixed x = 5; x < 7; x += 0.05_fx) {
    Start();
    Join(1, {0, 0});
    const Entity runner = Join(2, {x, 0});
    Shoot(2, Angle::Degrees(90));  // It ends the protection.
    Hold(2, {.move = {-1, 0}});
    Shoot(1);
    Step(10);
    EXPECT_EQ(HealthOf(runner), 80) << ToString(x);
  }
}

TEST_F(CombatTest, OnlyTheFirstBodyIsHit) {
  StartDuel("Railgun", {10, 0});
  const Entity nearer = Spawn("Player", {5, 0});
  Shoot(1);
  EXPECT_EQ(HealthOf(nearer), 30);
  EXPECT_EQ(HealthOf(target_), 100);
}

TEST_F(CombatTest, AMissEndsAtTheEdgeOrWithItsLifetime) {
  StartDuel("Railgun", {10, 0.65_fx});
  Shoot(1);
  Step();
  EXPECT_EQ(ProjectileCount(), 0) << "it must not bounce";
  EXPECT_THAT(Sent<HitEvent>(), IsEmpty());

  StartDuel("Shotgun", {15, 0});
  Shoot(1);
  Step(8);
  EXPECT_EQ(ProjectileCount(), 5);
  Step();
  EXPECT_EQ(ProjectileCount(), 0);
  EXPECT_THAT(Sent<HitEvent>(), IsEmpty());
}

TEST_F(CombatTest, PelletsFanOutEvenlyAroundTheAim) {
  StartDuel("Shotgun", {-15, 0});
  Shoot(1, Angle::Degrees(90));
  std::vector<int64_t> degrees;
  view().Each<With<Projectile>>([&](const Velocity& velocity) {
    degrees.push_back(Heading(velocity.value.xy()).ToDegrees().RoundToInt());
  });
  EXPECT_THAT(degrees, ElementsAre(82, 86, 90, 94, 98));
}

TEST_F(CombatTest, AHeldTriggerKeepsAnExactRateAndARestSavesNothing) {
  StartDuel("Pistol", {-15, 0});
  Step(300);
  Hold(1, {.fire = true});
  Step(11);
  EXPECT_THAT(Sent<ShotEvent>(), SizeIs(1));
  Step(1050 - 11);
  EXPECT_THAT(Sent<ShotEvent>(), SizeIs(100)) << "the cooldown is 10.5 ticks";
}

TEST_F(CombatTest, ProtectionStopsDamageUntilItRunsOut) {
  StartDuel("Railgun", {-15, 0});
  const Entity newcomer = Join(2, {5, 0});
  Shoot(1);
  EXPECT_EQ(HealthOf(newcomer), 100);
  EXPECT_EQ(ProjectileCount(), 0);
  EXPECT_THAT(Sent<HitEvent>(), IsEmpty());
  Step(58);
  Shoot(1);
  EXPECT_EQ(HealthOf(newcomer), 30);
}

TEST_F(CombatTest, SeveralPelletsInOneTickMakeOneKill) {
  StartDuel("Shotgun", {1, 0});
  Set(target_, Health{.current = 20});
  Shoot(1);
  EXPECT_THAT(Sent<HitEvent>(),
              ElementsAre(FieldsAre(target_, shooter_, 12), FieldsAre(target_, shooter_, 8)));
  EXPECT_THAT(Sent<KillEvent>(), ElementsAre(FieldsAre(target_, shooter_)));
  EXPECT_EQ(ProjectileCount(), 3) << "the rest fly on";
  EXPECT_THAT(Get<Score>(shooter_), FieldsAre(1, 0, 0));
  EXPECT_THAT(Get<Score>(target_), FieldsAre(0, 1, 0));
  EXPECT_THAT(log_, Contains(view().Describe(shooter_) + " killed " + view().Describe(target_)));
}

TEST_F(CombatTest, TheDeadWaitAndThenReturnFreshAtTheSafestPoint) {
  StartDuel("Railgun", {0, 5},
            "spawn: [{prototype: SpawnPoint, at: [2, 2]}, {prototype: SpawnPoint, at: [-9, -9]}]");
  const Entity victim = Join(2, {5, 0});
  Set(victim, Armed{.sidearm = ProtoId<Weapon>("Pistol"), .picked_up = ProtoId<Weapon>("Shotgun")});
  Set(victim, Health{.current = 1});
  Shoot(2);
  Shoot(1);
  Hold(2, {.move = {1, 0}, .fire = true});
  Step(29);
  EXPECT_TRUE(view().Has<Dead>(victim));
  EXPECT_EQ(view().Position(victim), (Vec3{5, 0}));
  EXPECT_THAT(Sent<ShotEvent>(), SizeIs(2));

  Hold(2, {});
  Step();
  EXPECT_FALSE(view().Has<Dead>(victim));
  EXPECT_EQ(view().Position(victim), (Vec3{-9, -9}));
  EXPECT_EQ(HealthOf(victim), 100);
  EXPECT_EQ(Get<Armed>(victim).in_hand(), ProtoId<Weapon>("Pistol"));
}

TEST_F(CombatTest, ABulletOutlivesAShooterWhoLeaves) {
  StartDuel("Pistol", {10, 0});
  Set(target_, Health{.current = 1});
  Shoot(1);
  Apply({LeaveCommand{1}});
  const Entity newcomer = Join(3, {0, 9});
  Step(10);
  EXPECT_THAT(Sent<KillEvent>(), ElementsAre(FieldsAre(target_, shooter_)));
  EXPECT_EQ(Get<Score>(newcomer).kills, 0);
}

TEST_F(CombatTest, TheLastKillWinsTheRoundAndClearsTheScores) {
  StartDuel("Railgun", {5, 0});
  Set(shooter_, Score{.kills = 2, .deaths = 4});
  Set(target_, Health{.current = 1});
  Shoot(1);
  EXPECT_THAT(Sent<RoundWonEvent>(), ElementsAre(FieldsAre(shooter_)));
  EXPECT_THAT(Get<Score>(shooter_), FieldsAre(0, 0, 1));
  EXPECT_THAT(Get<Score>(target_), FieldsAre(0, 0, 0));
  EXPECT_THAT(log_.back(), HasSubstr("won the round with 3 kills"));
}

TEST_F(CombatTest, TwoWhoKillEachOtherAtMatchPointPlayOn) {
  Start("spawn: [{prototype: SpawnPoint, at: [9, 9]}, {prototype: SpawnPoint, at: [-9, -9]}]");
  const Entity fighters[] = {Join(1, {0, 0}), Join(2, {5, 0})};
  for (const Entity fighter : fighters) {
    Set(fighter, Health{.current = 1});
    Set(fighter, Score{.kills = 2});
  }
  Hold(2, {.aim = kWest, .fire = true});
  Shoot(1);
  Hold(2, {});
  Step(40);
  EXPECT_THAT(Sent<KillEvent>(), SizeIs(2));
  EXPECT_THAT(Sent<RoundWonEvent>(), IsEmpty());
  EXPECT_EQ(view().Position(fighters[0]), -view().Position(fighters[1])) << "they respawn apart";
}

TEST_F(CombatTest, AFullWorldKeepsRunning) {
  StartDuel("Shotgun", {-15, 0}, "max_entities: 4");
  Shoot(1);
  EXPECT_EQ(ProjectileCount(), 2);
  Apply({JoinCommand{2}});
  EXPECT_EQ(view().Count<With<Avatar>>(), 1);
  EXPECT_THAT(log_.back(), HasSubstr("player 2 only watches"));
}

}  // namespace
}  // namespace tactus::arena
