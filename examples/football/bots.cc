#include "examples/football/bots.h"

#include <optional>

#include "examples/football/referee.h"
#include "sim/ecs/ghost.h"

namespace tactus::football {

void BotSystem::Update() {
  // Players' footballers are not filtered out: their timers would fall behind, and catch up all at once.
  world().EachDue<Bot, With<Footballer>, With<Intent>>([this](Entity self, const Bot& bot) {
    if (!world().Has<GhostOwner>(self)) world().Edit<Intent>(self).controls = Decide(self, bot);
  });
}

Controls BotSystem::Decide(Entity self, const Bot& bot) const {
  std::optional<Vec2> ball;
  world().Each<With<Ball>>([&](const Position& position, const Velocity& velocity) {
    // Where it will be in an eighth of a second.
    ball = (position.value + velocity.value / 8).xy();
  });
  if (!ball || world().Singleton<Scoreboard>().kick_off_at) return {};
  if (IsNearestOfTeam(self, *ball)) return Attack(self, bot, *ball);
  const Vec2 post = Lerp(world().Get<Footballer>(self).home, *ball, 0.3_fx);
  return {.move = (post - world().Position(self).xy()) / 2};
}

Controls BotSystem::Attack(Entity self, const Bot& bot, Vec2 ball) const {
  const Footballer& footballer = world().Get<Footballer>(self);
  const Fixed miss = world().random().Between(-bot.aim_error, bot.aim_error);
  const Vec2 shot = Normalize(TargetOf(footballer.team) + Vec2{0, miss} - ball);
  const Vec2 here = world().Position(self).xy();
  const Vec2 approach = Normalize(ball - here);
  const Fixed alignment = Dot(approach, shot);
  // It runs at the back of the ball. Two that ran at its centre could pinch it between them for ever.
  if (alignment > 0.8_fx) return {.move = Normalize(ball - shot * 0.75_fx - here), .kick = true};

  // From the goal's side of the ball, it goes around.
  const Vec2 left = {-shot.y, shot.x};
  const Vec2 detour = alignment > 0 ? Vec2() : Dot(approach, left) < 0 ? left : -left;
  // It cannot get behind a ball that lies at a wall, so now and then it kicks anyway.
  const bool impatient = world().random().IntBetween(0, 11) == 0;
  return {.move = Normalize(ball + (detour - shot) * footballer.reach * 0.8_fx - here), .kick = impatient};
}

bool BotSystem::IsNearestOfTeam(Entity self, Vec2 ball) const {
  const Team team = world().Get<Footballer>(self).team;
  const Fixed own = Distance(world().Position(self).xy(), ball);
  bool nearest = true;
  world().Each([&](const Footballer& other, const Position& position) {
    if (other.team == team && Distance(position.value.xy(), ball) < own) nearest = false;
  });
  return nearest;
}

Vec2 BotSystem::TargetOf(Team team) const {
  Vec2 target;
  world().Each([&](const Goal& goal, const Position& position) {
    if (goal.team != team) target = position.value.xy();
  });
  return target;
}

}  // namespace tactus::football
