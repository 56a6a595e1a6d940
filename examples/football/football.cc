#include "examples/football/football.h"

#include "examples/football/bots.h"
#include "examples/football/footballers.h"
#include "examples/football/players.h"
#include "examples/football/referee.h"

namespace tactus::football {

void DefineFootball(GameBuilder& game) {
  game.SetName("football", 1);
  game.Add<Controls, Intent, Footballer, Ball, FootballerSystem>();
  game.Add<PlayerSystem>();
  game.Add<Bot, BotSystem>();
  game.Add<FootballRules, Scoreboard, Goal, GoalEvent, RefereeSystem>();
}

}  // namespace tactus::football
