#pragma once

#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Who is sent the fields that tell where an agent is going.
inline constexpr Audience kOrdersAudience = Audience::kAll;

}  // namespace tactus::internal
