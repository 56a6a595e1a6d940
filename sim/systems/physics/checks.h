#pragma once

#include "sim/base/status.h"
#include "sim/ecs/entity_check.h"

namespace tactus::internal {

// Refuses a collider that is no valid shape, and a dynamic body that cannot be one.
Status CheckBody(const EntityValues& entity);
Status CheckJoint(const EntityValues& entity);

}  // namespace tactus::internal
