#include "examples/football/referee.h"

#include "sim/systems/rigid_body.h"

namespace tactus::football {

void RefereeSystem::Initialize() {
  Subscribe<&RefereeSystem::OnSensorEnterEvent>();
  Subscribe<&RefereeSystem::OnTimeLimitEvent>();
}

void RefereeSystem::Update() {
  const Scoreboard board = world().Singleton<Scoreboard>();
  if (!board.kick_off_at || world().now() < *board.kick_off_at) return;
  world().EditSingleton<Scoreboard>() =
      board.won ? Scoreboard() : Scoreboard{.blue = board.blue, .red = board.red};
  KickOff(OpponentOf(board.scorer.value_or(Team::kRed)));
}

void RefereeSystem::OnSensorEnterEvent(Entity, const Goal& goal, const builtin::SensorEnterEvent& event) {
  if (!world().Has<Ball>(event.visitor) || world().Singleton<Scoreboard>().kick_off_at) return;
  const FootballRules rules = world().Singleton<FootballRules>();
  const Team scorer = OpponentOf(goal.team);
  Scoreboard& board = world().EditSingleton<Scoreboard>();
  ++board.GoalsOf(scorer);
  board.scorer = scorer;
  board.kick_off_at = world().now() + rules.celebration;
  board.won = board.GoalsOf(scorer) >= rules.goals_to_win;
  world().Notify(GoalEvent{scorer});
  world().Log("match", "goal: blue ", board.blue, ", red ", board.red);
  if (board.won && !rules.rematch)
    world().System<MatchSystem>().End(
        {.winning_team = static_cast<TeamId>(scorer), .reason = "it scored enough goals"});
}

void RefereeSystem::OnTimeLimitEvent(const TimeLimitEvent&) {
  const Scoreboard board = world().Singleton<Scoreboard>();
  if (board.blue == board.red) return;
  const Team leader = board.blue > board.red ? Team::kBlue : Team::kRed;
  world().System<MatchSystem>().End(
      {.winning_team = static_cast<TeamId>(leader), .reason = "it led at full time"});
}

void RefereeSystem::KickOff(Team team) {
  Vec2 spot;
  world().Each([&](const Goal& goal, const Position& position) {
    if (goal.team == team) spot = position.value.xy() / 10;
  });
  world().Each<With<Ball>>([&](Entity ball) { Place(ball, spot); });
  world().Each([this](Entity entity, const Footballer& footballer) { Place(entity, footballer.home); });
}

void RefereeSystem::Place(Entity body, Vec2 at) {
  if (auto* position = world().TryEdit<Position>(body)) position->value = ToVec3(at);
  if (auto* velocity = world().TryEdit<Velocity>(body)) velocity->value = {};
  if (auto* rigid_body = world().TryEdit<builtin::RigidBody>(body)) rigid_body->spin = 0;
}

}  // namespace tactus::football
