#include "sim/netplay/host/marker_screen.h"

#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/server/ghost_facts.h"
#include "sim/netplay/host/client_rules.h"
#include "sim/systems/markers/marker_rules.h"
#include "sim/systems/markers/player_sight.h"

namespace tactus::netplay {

Status ScreenMarker(const WorldState& state, const GameCommand& command) {
  if (command.value.type != &TypeOf<SetMarkerCommand>()) return {};
  if (!state.content().settings().play.modes.empty() && !HasSecrets(state.content().game())) return {};
  TACTUS_RETURN_IF_ERROR(state.content().Check(*command.value.type, command.value.lanes));
  const WorldView world(state);
  tactus::internal::PlayerSight sight;
  const auto may_see = [&](Entity entity) {
    return tactus::internal::GhostRootOf(world, entity) && sight.MaySee(world, command.player, entity);
  };
  return tactus::internal::ResolveTarget(world, FromLanes<SetMarkerCommand>(command.value.lanes), may_see)
      .status();
}

}  // namespace tactus::netplay
