#include "examples/arena/controls.h"

#include "examples/arena/respawn.h"
#include "sim/systems/movement.h"

namespace tactus::arena {

void WalkSystem::Update() {
  world().Each([](Velocity& velocity, const Intent& intent, const MaxSpeed& speed, const Dead* dead) {
    velocity.value = dead != nullptr ? Vec3() : ToVec3(ClampLength(intent.controls.move, 1) * speed.value);
  });
}

}  // namespace tactus::arena
