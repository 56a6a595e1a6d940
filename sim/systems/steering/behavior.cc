#include "sim/systems/steering/behavior.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/systems/steering/behavior_list.h"
#include "sim/systems/steering/flocking.h"
#include "sim/systems/steering/wishes.h"

namespace tactus {

Neighborhood BehaviorParams::NeighborsOf(uint32_t agent) const {
  return flocking->NeighborsOf(indexes[agent].chunk, indexes[agent].in_chunk);
}

Fixed internal::CrowdingOf(const BehaviorParams& params, uint32_t agent) {
  return params.flocking->CrowdingOf(params.indexes[agent].chunk, params.indexes[agent].in_chunk);
}

Random BehaviorParams::RandomFor(uint32_t agent, uint64_t key) const {
  return internal::RandomFor(world.settings().seed, EntityOf(agent), key);
}

void internal::AddBehaviorType(GameBuilder& game, const BehaviorType& type) {
  std::vector<BehaviorType>& types = game.Extension<BehaviorList>().types;
  const auto is_same = [&](const BehaviorType& other) {
    return other.component == type.component && other.steer == type.steer;
  };
  if (std::ranges::none_of(types, is_same)) types.push_back(type);
}

Status internal::BehaviorList::Finish(const Game& /*game*/) {
  if (types.size() > kMaxBehaviors)
    return InvalidArgument(Concat("a game has at most ", kMaxBehaviors, " behaviours, not ", types.size()));
  // A game that was built before shares this list, and may be running.
  if (!std::ranges::is_sorted(types, NameIsLess, &BehaviorType::component))
    std::ranges::sort(types, NameIsLess, &BehaviorType::component);
  const auto twice = std::ranges::adjacent_find(types, {}, &BehaviorType::component);
  if (twice != types.end())
    return InvalidArgument(Concat("two behaviours use the component ", twice->component->name));
  return {};
}

}  // namespace tactus
