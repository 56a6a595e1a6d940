#include "sim/systems/match.h"

#include "sim/systems/play_tests/support.h"

namespace tactus::test {
namespace {

// Player 4 wins on points when time is up.
class Referee : public System<Referee> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee"); }
  void Initialize() override {
    Subscribe<&Referee::OnTimeLimitEvent>();
    Subscribe<&Referee::OnMatchEndedEvent>();
  }

 private:
  void OnTimeLimitEvent(const TimeLimitEvent&) {
    world().System<MatchSystem>().End({.winner = 4, .reason = "on points"});
  }
  void OnMatchEndedEvent(const MatchEndedEvent& event) {
    world().Log("test", "well played, ", *event.winner);
  }
};

class LastSecondGoal : public System<LastSecondGoal> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("LastSecondGoal").InGroup(kLateGroup); }
  void Update() override {
    if (world().tick() == 10) world().System<MatchSystem>().End({.winning_team = 1, .reason = "goal"});
  }
};

World TenTickMatch(void (*define)(GameBuilder&) = nullptr) {
  return Make(
      {.settings = {.tick_rate = 10}, .play = {.time_limit = TimeSpan::Seconds(1)}, .define = define});
}
const MatchResult& ResultOf(const World& world) { return WorldView(world.state()).Singleton<MatchResult>(); }
MatchSystem& MatchOf(World& world) { return WorldEditor<>(world).System<MatchSystem>(); }

TEST(Matches, TheFirstResultStandsAndReachesImagesAndGhostClients) {
  World world = Make({});
  EXPECT_FALSE(ResultOf(world).ended);
  EXPECT_TRUE(MatchOf(world).End({.winner = 3, .winning_team = 1, .reason = "flag taken"}));
  EXPECT_FALSE(MatchOf(world).End({.winner = 9}));
  const World loaded = Reloaded(world);
  GhostClient client(world, std::nullopt);
  for (const MatchResult& result :
       {ResultOf(world), ResultOf(loaded), client.Sync().Singleton<MatchResult>()}) {
    EXPECT_TRUE(result.ended);
    EXPECT_EQ(result.winner, 3);
    EXPECT_EQ(result.winning_team, 1);
    EXPECT_EQ(result.reason.view(), "flag taken");
  }
}

TEST(Matches, TheTimeLimitEndsOneInADrawAndPlayersAreToldOnce) {
  World world = TenTickMatch();
  RunTicks(world, 9);
  EXPECT_FALSE(ResultOf(world).ended);
  RunTicks(world, 1);
  EXPECT_TRUE(ResultOf(world).ended);
  EXPECT_FALSE(ResultOf(world).winner);
  ASSERT_EQ(world.report().event_count(), 1u);
  const PlayerEvent event = world.report().event(0);
  ASSERT_EQ(event.type, &TypeOf<MatchEndedEvent>());
  EXPECT_FALSE(event.recipient);
  EXPECT_EQ(FromLanes<MatchEndedEvent>(event.lanes).reason.view(), "the time limit was reached");
  RunTicks(world, 1);
  EXPECT_EQ(world.report().event_count(), 0u);
}

TEST(Matches, AGameCanNameTheWinnerAtTheTimeLimit) {
  World world = TenTickMatch([](GameBuilder& game) { game.Add<Referee>(); });
  RunTicks(world, 10);
  EXPECT_EQ(ResultOf(world).winner, 4);
  EXPECT_THAT(Logged(world), ElementsAre("the match ended: on points", "well played, 4"));
}

TEST(Matches, AWinInTheLastTickBeatsTheTimeLimit) {
  World world = TenTickMatch([](GameBuilder& game) { game.Add<LastSecondGoal>(); });
  RunTicks(world, 10);
  EXPECT_EQ(ResultOf(world).winning_team, 1);
}

TEST(Matches, ARewindTakesTheEndBack) {
  World world = TenTickMatch();
  WorldState start;
  world.Save(start);
  RunTicks(world, 10);
  world.Restore(start);
  EXPECT_FALSE(ResultOf(world).ended);
}

TEST(Matches, AGhostClientNeverPredictsTheEnd) {
  const World server = TenTickMatch([](GameBuilder& game) { game.Add<LastSecondGoal>(); });
  World predictor(server.state(), {.role = WorldOptions::Role::kPredictor});
  RunTicks(predictor, 12);
  EXPECT_FALSE(ResultOf(predictor).ended);
}

}  // namespace
}  // namespace tactus::test
