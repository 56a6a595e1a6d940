#pragma once

#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus {

// The input of a game that has none of its own.
struct MoveInput {
  // A length of 1 is full speed, and so is anything longer.
  Vec3 move;

  static constexpr auto Spec() { return InputSpec("tactus.MoveInput", Field("move", &MoveInput::move)); }
};

}  // namespace tactus
