#include "sim/systems/prediction/scenery.h"

#include <algorithm>

#include "sim/ecs/components.h"
#include "sim/systems/character.h"
#include "sim/systems/collider.h"
#include "sim/systems/movement.h"
#include "sim/systems/obstacle.h"
#include "sim/systems/prediction.h"
#include "sim/systems/rigid_body.h"
#include "sim/systems/shuttle.h"

namespace tactus::internal {
namespace {

template <class... Types>
bool ListsAnyOf(std::span<const RecordType* const> components) {
  return (... || (std::ranges::count(components, &TypeOf<Types>()) > 0));
}

}  // namespace

bool IsScenery(std::span<const RecordType* const> components) {
  return ListsAnyOf<builtin::Collider, Obstacle>(components) &&
         !ListsAnyOf<Velocity, builtin::RigidBody, builtin::Character, Attached, SpawnKey>(components);
}

GhostNeed NeedOfLevelGhost(std::span<const RecordType* const> components) {
  if (ListsAnyOf<builtin::Shuttle>(components)) return GhostNeed::kPrediction;
  return IsScenery(components) ? GhostNeed::kExactValues : GhostNeed::kNothing;
}

}  // namespace tactus::internal
