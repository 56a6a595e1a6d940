#pragma once

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"

namespace tactus::netplay {

// A scene that lists no modes lets a player mark what is not a ghost, since a lockstep client has that
// anyway. A client that may not see everything would learn where it is. For a SetMarker command of such a
// client, this gives the refusal that a scene with only ghost clients would, and passes any other command. A
// game with secrets is screened whatever its scene lists.
Status ScreenMarker(const WorldState& state, const GameCommand& command);

}  // namespace tactus::netplay
