#include "sim/systems/builtins.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/lifetime.h"
#include "sim/systems/spawner.h"

namespace tactus {

void AddBuiltins(GameBuilder& game) {
  game.Add<Spawner, SpawnerSystem>();
  game.Add<Lifetime, LifetimeSystem>();
  internal::AddMovement(game);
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
