#pragma once

#include "sim/tactus.h"

namespace tactus::race {

// Steers its agent east.
struct Racer {
  Fixed speed = 2;

  static constexpr auto Spec() { return ComponentSpec("Racer", Field("speed", &Racer::speed)); }
};

struct Cheer {
  PlayerId by = 0;

  static constexpr auto Spec() { return EventSpec("Cheer", Field("by", &Cheer::by)); }
};

// Its answer is a Cheer for everyone.
struct Wave {
  static constexpr auto Spec() { return CommandSpec("Wave"); }
};

// A world with one racer, which is a ghost.
World NewWorld();

}  // namespace tactus::race
