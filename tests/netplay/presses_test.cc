// A button that is pressed is down for at least one tick.
#include "services/content/scene_loader.h"
#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

struct Trigger {
  bool fire = false;

  static constexpr auto Spec() { return InputSpec("Trigger", Field("fire", &Trigger::fire)); }
};

struct Firing {
  int64_t ticks = 0;

  static constexpr auto Spec() { return SingletonSpec("Firing", Field("ticks", &Firing::ticks)); }
};

class FiringSystem : public System<FiringSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Firing").NotPredicted(); }
  void Update() override {
    if (world().Input<Trigger>(1).fire) ++world().EditSingleton<Firing>().ticks;
  }
};

class PressesTest : public NetplayTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  void SetUp() override {
    const auto game = *BuildGame([](GameBuilder& builder) { builder.Add<Trigger, Firing, FiringSystem>(); });
    server_.emplace(LoadScene(game, {{"range.yaml", "singletons: [{type: Firing}]"}}).value());
    player_ = &Join(1, GetParam(), kSteadyNetwork);
    Run(seconds(2));
  }
  void Set(bool fire) { EXPECT_EQ((*player_)->SendInput(Trigger{fire}), absl::OkStatus()); }
  void Tap() {
    Set(true);
    Set(false);
  }
  int64_t FiringTicks() {
    Run(seconds(2));
    const WorldState state = server_->State();
    return WorldView(state).Singleton<Firing>().ticks;
  }

  Player* player_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Modes, PressesTest, ::testing::Values(kGhost, kLockstep, kRollback));

TEST_P(PressesTest, EachTapBetweenTwoTicksIsSeenAndThenLetGo) {
  for (int64_t i = 0, before = 0; i < 20; ++i) {
    Run(milliseconds(4 * i));
    Tap();
    const int64_t after = FiringTicks();
    // A ghost client's turns to send do not keep step with ticks, so its release can miss one.
    EXPECT_GE(after - before, 1);
    EXPECT_LE(after - before, GetParam() == kGhost ? 2 : 1);
    before = after;
  }
}

TEST_P(PressesTest, AHeldButtonIsDownForAsLongAsItIsHeld) {
  Set(true);
  Run(seconds(1));
  Set(false);
  EXPECT_NEAR(FiringTicks(), 30, 1);
}

TEST_P(PressesTest, APressThatArrivesLateWithItsReleaseIsDownForOneTick) {
  player_->pipe().Stall();
  Set(true);
  Run(milliseconds(100));
  Set(false);
  Run(milliseconds(400));
  player_->pipe().Unstall();
  EXPECT_EQ(FiringTicks(), 1);
}

TEST_P(PressesTest, ATapWhoseInputsNameNoTickIsDownForOneTick) {
  *player_->udp = {.up = [](std::string_view) { return 0; }};
  player_->pipe().Break();  // A lane that was in use would lose count of what is injected.
  Run(seconds(1));
  for (const bool fire : {true, false})
    player_->pipe().Inject({.body = netplay::Input{.lanes = ToValue(Trigger{fire}).lanes}});
  EXPECT_EQ(FiringTicks(), 1);
}

TEST_P(PressesTest, ATapInAPauseIsNotKeptForLater) {
  server_->SetPaused(true);
  Run(seconds(1));
  Tap();
  Run(seconds(1));
  server_->SetPaused(false);
  EXPECT_EQ(FiringTicks(), 0);
}

TEST_P(PressesTest, NorIsOneWhileTheClientIsAway) {
  player_->offline = true;
  player_->pipe().Break();
  Run(seconds(2));
  Tap();
  Run(seconds(1));
  player_->offline = false;
  EXPECT_EQ(FiringTicks(), 0);
  EXPECT_TRUE((*player_)->connected());
}

}  // namespace
}  // namespace tactus::testing
