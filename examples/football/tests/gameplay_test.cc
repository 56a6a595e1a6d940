// Plays the real scene, and changes the world only through frames.
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "examples/football/bots.h"
#include "examples/football/referee.h"
#include "gtest/gtest.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/world.h"
#include "sim/math/testing.h"
#include "sim/systems/builtins.h"

namespace tactus::football {
namespace {

constexpr int kSecond = 60;

class FootballTest : public testing::Test {
 protected:
  // Pairs of some text in the scene, and what to put in its place.
  using Edits = std::vector<std::pair<std::string_view, std::string_view>>;

  void StartWithBots(const Edits& edits = {}) {
    SceneSource source = ReadSceneSource("examples/football/football.yaml").value();
    std::string& text = source.scene.text;
    for (const auto& [from, to] : edits) text.replace(text.find(from), from.size(), to);
    world_ = *World::Create(LoadScene(*BuildGame(DefineGame), source).value());
    view().Each<With<Ball>>([this](Entity ball) { ball_ = ball; });
  }
  // Footballers that no player has stand still.
  void Start(Edits edits = {}) {
    edits.emplace_back("      - type: Bot\n", "");
    StartWithBots(edits);
  }

  void Run(const Frame& frame) {
    ASSERT_EQ(world_->Step(frame).message(), "");
    for (const CommandResult& result : world_->report().commands) EXPECT_EQ(result.status.message(), "");
    for (size_t i = 0; i < world_->report().event_count(); ++i)
      goals_ += world_->report().event(i).type == &TypeOf<GoalEvent>() ? 1 : 0;
  }
  void Step(int ticks) {
    for (int i = 0; i < ticks; ++i) Run({});
  }
  void Apply(const Command& command) { Run({.advance = false, .commands = {command}}); }
  void Hold(PlayerId player, const Controls& controls) {
    Run({.advance = false, .inputs = {{player, ToValue(controls).lanes}}});
  }
  void Put(Entity body, Vec2 at, Vec2 velocity = {}) {
    Apply({UpdateCommand{.entity = body,
                         .set = {ToPatch(Position{ToVec3(at)}), ToPatch(Velocity{ToVec3(velocity)})}}});
  }
  // Puts the ball in the red goal, and waits for the kick-off.
  void ScoreForBlue() {
    Put(ball_, {17, -1}, {10, 0});
    Step(3 * kSecond);
  }

  std::optional<Entity> Join(PlayerId player) {
    Apply({JoinCommand{player}});
    std::optional<Entity> found;
    view().Each([&](Entity entity, const GhostOwner& owner) {
      if (owner.player == player) found = entity;
    });
    return found;
  }

  WorldView view() const { return WorldView(world_->state()); }
  Vec2 PlaceOf(Entity body) const { return view().Position(body).xy(); }
  Vec2 VelocityOf(Entity body) const { return view().Find<Velocity>(body)->value.xy(); }
  std::pair<int, int> score() const {
    return {view().Singleton<Scoreboard>().blue, view().Singleton<Scoreboard>().red};
  }

  std::optional<World> world_;
  Entity ball_;
  // How many GoalEvents players were sent.
  int goals_ = 0;
};

TEST_F(FootballTest, PlayersFillTheTeamsInTurnAndGiveTheirFootballersBack) {
  Start();
  std::vector<Entity> bodies;
  for (PlayerId player = 0; player < 6; ++player) {
    bodies.push_back(Join(player).value());
    EXPECT_EQ(view().Find<Footballer>(bodies.back())->team, player % 2 == 0 ? Team::kBlue : Team::kRed);
    EXPECT_EQ(view().TeamOf(player), player % 2);
  }
  Apply({LeaveCommand{3}});
  EXPECT_FALSE(view().Has<GhostOwner>(bodies[3]));
  EXPECT_EQ(Join(9), bodies[3]);
}

TEST_F(FootballTest, AFootballerGainsItsSpeedAndStopsAtAWall) {
  Start();
  const Entity body = *Join(1);
  Hold(1, {.move = {0, -5}});
  Step(kSecond / 2);
  EXPECT_NEAR(VelocityOf(body).y.ToDouble(), -8, 0.05);
  Step(2 * kSecond);
  EXPECT_NEAR(PlaceOf(body).y.ToDouble(), -11 + 0.12 + 0.8, 0.03);
}

TEST_F(FootballTest, AKickNeedsTheBallInReachAndSendsItStraightAway) {
  Start();
  const Entity body = *Join(1);
  Hold(1, {.kick = true});
  Step(5);
  EXPECT_EQ(VelocityOf(ball_), Vec2());
  Put(ball_, PlaceOf(body) + Vec2{0, 1.5_fx});
  Step(1);
  EXPECT_EQ(VelocityOf(ball_).x, 0);
  EXPECT_NEAR(VelocityOf(ball_).y.ToDouble(), 20, 0.5);

  // It is too soon for another.
  Put(ball_, PlaceOf(body) + Vec2{0, 1.5_fx});
  Step(5);
  EXPECT_EQ(VelocityOf(ball_), Vec2());
}

TEST_F(FootballTest, TheBallBouncesOffAWallAndComesToRest) {
  Start();
  Put(ball_, {0, 9}, {0, 10});
  Step(kSecond / 2);
  EXPECT_NEAR(VelocityOf(ball_).y.ToDouble(), -10 * 0.9 * 0.78, 0.2);
  Step(15 * kSecond);
  EXPECT_LT(Length(VelocityOf(ball_)), 0.01_fx);
}

TEST_F(FootballTest, AShotAtAPostComesBack) {
  Start();
  Put(ball_, {14, -3.5_fx}, {30, 0});
  Step(kSecond / 2);
  EXPECT_LT(VelocityOf(ball_).x, 0);
  EXPECT_EQ(goals_, 0);
}

TEST_F(FootballTest, OnlyABallThatIsWhollyOverTheLineScores) {
  Start();
  Put(*Join(1), {19.5_fx, 2});
  Put(ball_, {18.4_fx, -1});
  Step(kSecond);
  EXPECT_EQ(goals_, 0);
  Put(ball_, {18.6_fx, -1});
  Step(1);
  EXPECT_EQ(score(), std::pair(1, 0));
}

TEST_F(FootballTest, AGoalCountsOnceAndTheOtherTeamKicksOff) {
  Start();
  const Entity body = *Join(1);
  Put(body, {0, 8});
  for (int shot = 0; shot < 2; ++shot) {
    Put(ball_, {-17, 1}, {-10, 0});
    Step(kSecond / 2);
  }
  Step(2 * kSecond);
  EXPECT_EQ(goals_, 1);
  EXPECT_EQ(score(), std::pair(0, 1));
  EXPECT_EQ(PlaceOf(body), (Vec2{-5, 0}));
  EXPECT_NEAR(PlaceOf(ball_).x.ToDouble(), -1.8, 0.01);
  EXPECT_EQ(VelocityOf(ball_), Vec2());
}

TEST_F(FootballTest, AWinStartsARematch) {
  Start();
  for (int goal = 0; goal < 4; ++goal) ScoreForBlue();
  EXPECT_EQ(score(), std::pair(1, 0));
  EXPECT_FALSE(view().Singleton<MatchResult>().ended);
}

TEST_F(FootballTest, WithNoRematchAWinEndsTheMatch) {
  Start({{"goals_to_win: 3, rematch: true", "goals_to_win: 2"}});
  ScoreForBlue();
  EXPECT_FALSE(view().Singleton<MatchResult>().ended);
  ScoreForBlue();
  EXPECT_EQ(view().Singleton<MatchResult>().winning_team, 0);
}

TEST_F(FootballTest, TheLeaderWinsAtTheTimeLimit) {
  Start({{"max_players: 6", "time_limit: 2s"}});
  ScoreForBlue();
  EXPECT_EQ(view().Singleton<MatchResult>().winning_team, 0);
}

TEST_F(FootballTest, BotsKeepScoringAndTheBallNeverLeavesThePitch) {
  StartWithBots();
  for (int stretch = 0; stretch < 4; ++stretch) {
    goals_ = 0;
    for (int tick = 0; tick < 150 * kSecond; ++tick) {
      Step(1);
      const Vec2 at = PlaceOf(ball_);
      ASSERT_TRUE(Abs(at.y) < 11 && Abs(at.x) < (Abs(at.y) < 3.5_fx ? 20.5_fx : 18)) << view().tick();
    }
    EXPECT_GT(goals_, 0) << stretch;
  }
}

}  // namespace
}  // namespace tactus::football
