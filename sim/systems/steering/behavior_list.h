#pragma once

#include <vector>

#include "sim/ecs/game.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::internal {

// A game's behaviours. Once it is built they are in order of name, which is the order that breaks ties.
struct BehaviorList : GameExtension {
  Status Finish(const Game& game) override;

  std::vector<BehaviorType> types;
};

void AddGoalBehaviors(GameBuilder& game);
void AddFleeBehaviors(GameBuilder& game);
void AddTravelBehaviors(GameBuilder& game);
void AddLimitBehaviors(GameBuilder& game);
void AddPaths(GameBuilder& game);

}  // namespace tactus::internal
