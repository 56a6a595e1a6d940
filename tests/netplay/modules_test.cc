// A game's own module, which uses the hooks that markers and matches use.
#include "services/content/scene_loader.h"
#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"
#include "sim/systems/play_rules.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

struct AuctionSettings {
  int32_t target = 100;

  static constexpr auto Spec() {
    return PartSpec("Auction", Field("target", &AuctionSettings::target).AtLeast(1));
  }
};

struct Pot {
  int64_t total = 0;

  static constexpr auto Spec() { return SingletonSpec("Pot", Field("total", &Pot::total)); }
};

struct Bid {
  int32_t amount = 0;

  static constexpr auto Spec() { return CommandSpec("Bid", Field("amount", &Bid::amount).AtLeast(0)); }
};

class AuctionSystem : public System<AuctionSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Auction"); }
  void Initialize() override { Subscribe<&AuctionSystem::OnBid>(); }

 private:
  Status OnBid(PlayerId, const Bid& bid) {
    world().EditSingleton<Pot>().total += bid.amount;
    return {};
  }
};

std::optional<std::string_view> WhySold(WorldView world) {
  if (world.Singleton<Pot>().total >= world.settings<AuctionSettings>().target) return "it is sold";
  return std::nullopt;
}

Status ScreenBid(WorldView, const CommandSender& sender, const Bid& bid) {
  return bid.amount > sender.player ? FailedPrecondition("over your credit") : Status();
}

void DefineAuction(GameBuilder& game) {
  game.Add<Pot, Bid, AuctionSystem>().AddSettings<AuctionSettings>("auction");
  game.AddEndCondition(WhySold).AddCommandScreen(ScreenBid, Bid());
}

absl::StatusOr<Scene> LoadAuction(const std::string& text) {
  return LoadScene(*BuildGame(DefineAuction), {{"auction.yaml", text}});
}

class OwnModuleTest : public NetplayTest {
 protected:
  void SetUp() override { server_.emplace(LoadAuction("auction: {target: 10}").value()); }

  // Gives the message of its outcome.
  std::string Place(Player& player, int32_t amount) {
    EXPECT_TRUE(player->SendCommand(Bid{amount}).ok());
    Run(seconds(1));
    return std::exchange(player.outcomes, {}).at(0).status.message();
  }
};

TEST_F(OwnModuleTest, ItsSettingsAreCheckedInScenesAndReachClients) {
  EXPECT_THAT(LoadAuction("auction: {target: 0}").status().message(), HasSubstr("auction.yaml:1:19"));
  Player& ghost = Join(1, kGhost);
  Run(seconds(1));
  EXPECT_EQ(ghost->world()->settings<AuctionSettings>().target, 10);
}

TEST_F(OwnModuleTest, ItsScreenRefusesACommandBeforeAnyWorldSeesIt) {
  Player& bidder = Join(5, kRollback);
  Run(seconds(1));
  EXPECT_EQ(Place(bidder, 6), "over your credit");
  EXPECT_EQ(Place(bidder, 5), "");
  EXPECT_EQ(bidder->world()->Singleton<Pot>().total, 5);
  EXPECT_EQ(bidder->world()->SeatOf(5).last_command, 2);
  ExpectInStep({&bidder});
}

TEST_F(OwnModuleTest, ItsEndConditionStopsTheServerAndPrediction) {
  Player& bidder = Join(10, kRollback);
  Run(seconds(1));
  EXPECT_EQ(Place(bidder, 10), "");
  const WorldInfo ended = server_->Describe();
  EXPECT_EQ(ended.state, RunState::kEnded);
  EXPECT_EQ(Place(bidder, 1), "it is sold");
  EXPECT_EQ(tick(), ended.tick);
  EXPECT_EQ(bidder->world()->state().Hash(), ended.hash);
}

TEST(OwnModule, CannotScreenACommandThatTheGameLacks) {
  const auto define = [](GameBuilder& game) { game.AddCommandScreen(ScreenBid, Bid()); };
  EXPECT_THAT(BuildGame(define).status().message(), HasSubstr("Bid has a screen, but was not added"));
}

}  // namespace
}  // namespace tactus::testing
