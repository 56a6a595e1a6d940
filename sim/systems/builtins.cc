#include "sim/systems/builtins.h"

#include "sim/systems/lifetime.h"
#include "sim/systems/marker_system.h"
#include "sim/systems/markers.h"
#include "sim/systems/movement.h"
#include "sim/systems/spawner.h"
#include "sim/systems/steering.h"
#include "sim/systems/steering/steering_system.h"

namespace tactus {

void AddBuiltins(GameBuilder& game) {
  game.Add<Radius, MaxSpeed, Facing, Attached, MovementSystem, AttachmentSystem>();
  game.Add<Neighbors, Separation, Alignment, Cohesion, Seek, SteeringSystem>();
  game.Add<Spawner, SpawnerSystem>();
  game.Add<Lifetime, LifetimeSystem>();
  game.Add<Marker, SetMarkerCommand, ClearMarkerCommand, MarkerSystem>();
}

Result<std::shared_ptr<const Game>> BuildGame(void (*define)(GameBuilder&)) {
  GameBuilder game;
  AddBuiltins(game);
  if (define != nullptr) define(game);
  return game.Build();
}

}  // namespace tactus
