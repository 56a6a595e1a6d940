#include "sim/systems/builtins.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/lifetime.h"
#include "sim/systems/play_settings.h"
#include "sim/systems/relay_log.h"
#include "sim/systems/spawner.h"

namespace tactus {
namespace {

SeatLimits SeatLimitsOfPlay(const Content& content) {
  const auto& play = content.settings<PlaySettings>();
  return {play.max_players, (play.lag_compensation * content.settings().tick_rate).ToSeconds()};
}

}  // namespace

void AddBuiltins(GameBuilder& game) {
  game.AddSettings<PlaySettings>("tactus.play").SetSeatLimits(SeatLimitsOfPlay).Add<RelayLog>();
  game.Add<Spawner, SpawnerSystem>();
  game.Add<Lifetime, LifetimeSystem>();
  internal::AddMovement(game);
  internal::AddCollision(game);
  internal::AddPhysics(game);
  internal::AddCharacters(game);
  internal::AddShuttles(game);
  internal::AddSteering(game);
  internal::AddMarkers(game);
  internal::AddMatch(game);
  internal::AddPrediction(game);
}

Result<std::shared_ptr<const Game>> BuildGame(void (*define)(GameBuilder&)) {
  GameBuilder game;
  AddBuiltins(game);
  if (define != nullptr) define(game);
  return game.Build();
}

}  // namespace tactus
