#pragma once

#include <optional>

#include "sim/ecs/world_view.h"
#include "sim/systems/by_player.h"

namespace tactus::internal {

// Says whether a player may see an entity: whether a ghost client of that player would get it, with some view
// that the world allows. A client's actual view is not world state, so it plays no part.
class PlayerSight {
 public:
  // Call whenever the world may have changed.
  void Forget() { has_teams_ = has_eyes_ = false; }
  // The entity must be alive.
  bool MaySee(WorldView world, PlayerId player, Entity entity);

 private:
  std::optional<TeamId> TeamOf(WorldView world, PlayerId player);
  // The positions of the players' own ghosts.
  const ByPlayer<Vec3>& Eyes(WorldView world);

  bool has_teams_ = false;
  bool has_eyes_ = false;
  ByPlayer<TeamId> teams_;
  ByPlayer<Vec3> eyes_;
};

}  // namespace tactus::internal
