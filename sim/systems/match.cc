#include "sim/systems/match.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/lag/lag_history.h"
#include "sim/systems/lag/tracked_fields.h"
#include "sim/systems/move_input.h"
#include "sim/systems/play_rules.h"
#include "sim/systems/play_settings.h"
#include "sim/systems/player_body.h"

namespace tactus {
namespace {

std::optional<std::string_view> WhyMatchIsOver(WorldView world) {
  if (world.Singleton<MatchResult>().ended) return "the match has ended";
  return std::nullopt;
}

}  // namespace

void MatchSystem::Update() {
  const std::optional<TimeSpan>& limit = world().settings<PlaySettings>().time_limit;
  if (!limit || world().now() < *limit || world().Singleton<MatchResult>().ended) return;
  world().Broadcast(TimeLimitEvent());
  End({.reason = "the time limit was reached"});
}

bool MatchSystem::End(const MatchEndedEvent& outcome) {
  if (world().options().role == WorldOptions::Role::kPredictor || world().Singleton<MatchResult>().ended)
    return false;
  world().EditSingleton<MatchResult>() = {outcome.winner, outcome.winning_team, outcome.reason, true};
  world().Log("match", "the match ended: ", outcome.reason.view());
  world().Notify(outcome);
  world().Broadcast(MatchEndedEvent(outcome));
  return true;
}

void internal::AddMatch(GameBuilder& game) {
  game.SetDefaultInput<MoveInput>();
  game.Add<PlayerSpawn, PlayerBody, PlayerBodySystem, MoveInputSystem>();
  game.Add<MatchResult, MatchEndedEvent, MatchSystem>().AddEndCondition(WhyMatchIsOver);
  game.Add<LagCompensated, LagHistory, LagHistorySystem>();
  game.TrackHistory<Position>();
}

}  // namespace tactus
