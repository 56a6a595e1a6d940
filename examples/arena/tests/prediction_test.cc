#include <map>

#include "examples/arena/bots.h"
#include "examples/arena/players.h"
#include "examples/arena/projectiles.h"
#include "examples/arena/tests/fixture.h"
#include "sim/ghosts/client/test_link.h"

namespace tactus::arena {
namespace {

class PredictionTest : public ArenaTest {
 protected:
  // A player joins a copy of the world, 200 ms there and back from the server.
  void Connect(const char* weapon = "Pistol") {
    link_.emplace(World(view().state()), test::TestLinkOptions());
    link_->truth().Each([&](Entity entity, const Avatar& avatar) {
      if (avatar.player == test::kPlayer) avatar_ = entity;
    });
    link_->edit().Edit<Armed>(avatar_).sidearm = ProtoId<Weapon>(weapon);
    link_->Run(10);
  }
  void HoldAtRandom() {
    const Vec2 move = random_.Direction2();
    link_->Hold(Controls{move, random_.NextAngle(), random_.Below(3) != 0});
  }

  std::optional<test::TestLink> link_;
  Entity avatar_;
  Random random_;
};

class WeaponPredictionTest : public PredictionTest, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(, WeaponPredictionTest, testing::Values("Pistol", "Shotgun", "Railgun"));

TEST_P(WeaponPredictionTest, APlayerAloneGetsNoCorrectionInAThousandVariedInputs) {
  Start();
  Connect(GetParam());
  std::map<int64_t, std::pair<Vec3, size_t>> shown;
  for (int i = 0; i < 1000; ++i) {
    HoldAtRandom();
    link_->Tick();
    shown[link_->predicted_tick()] = {link_->shown().Position(avatar_),
                                      link_->shown().Count<With<Projectile>>()};
    if (const auto then = shown.find(link_->truth().tick()); then != shown.end()) {
      ASSERT_EQ(then->second,
                std::pair(link_->truth().Position(avatar_), link_->truth().Count<With<Projectile>>()));
    }
  }
  EXPECT_EQ(link_->stats().corrections, 0);
  EXPECT_GT(link_->stats().local_spawns, 10);
  EXPECT_EQ(link_->stats().unconfirmed_spawns, 0);
}

TEST_F(PredictionTest, AShotIsPredictedToHitAFighterWhoseHealthStaysTheServers) {
  Start();
  const Entity victim = Join(2, {3, 0});
  Step(60);  // Past its spawn protection.
  Connect();
  link_->Hold(Controls{.fire = true});
  link_->Run(4);
  EXPECT_EQ(link_->shown().Count<With<Projectile>>(), 0);
  EXPECT_EQ(link_->client->predicted_events().back().value, ToValue(HitEvent{victim, avatar_, 20}));
  EXPECT_EQ(link_->shown().Find<Health>(victim)->current, 100);
  link_->Run(7);
  EXPECT_EQ(link_->shown().Find<Health>(victim)->current, 80);
  EXPECT_EQ(link_->stats().corrections, 0);
}

TEST_F(PredictionTest, NoSystemFailsInAMatchWithBotsAndNoShotIsLeftOver) {
  StartMatch();
  Connect();
  for (int i = 0; i < 1500; ++i) {
    HoldAtRandom();
    link_->Tick();
  }
  link_->Hold(Controls());
  link_->Run(40);
  link_->shown().Each([&](const Projectile& shot) { EXPECT_NE(shot.shooter, avatar_); });
  EXPECT_EQ(link_->client->prediction_failure().message(), "");
  EXPECT_GT(link_->stats().local_spawns, 20);
}

}  // namespace
}  // namespace tactus::arena
