#pragma once

#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Who is sent the fields that tell where an agent is going. An agent that belongs to nobody has no enemies to
// keep them from.
inline constexpr Audience kOrdersAudience = Audience::kTeamIfOwned;

}  // namespace tactus::internal
