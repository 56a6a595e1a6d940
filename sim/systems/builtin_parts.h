// Each part of the built-ins registers its own records and systems.
#pragma once

#include "sim/ecs/game.h"

namespace tactus::internal {

void AddMovement(GameBuilder& game);
void AddCollision(GameBuilder& game);
void AddPhysics(GameBuilder& game);
void AddCharacters(GameBuilder& game);
void AddShuttles(GameBuilder& game);
void AddSteering(GameBuilder& game);
void AddMarkers(GameBuilder& game);
void AddMatch(GameBuilder& game);
void AddPrediction(GameBuilder& game);

// The parts of AddSteering.
void AddGoalBehaviors(GameBuilder& game);
void AddSimpleBehaviors(GameBuilder& game);
void AddPaths(GameBuilder& game);

}  // namespace tactus::internal
