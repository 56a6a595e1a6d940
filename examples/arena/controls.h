// Players and bots work the same controls, so the other features do not tell them apart.
#pragma once

#include "sim/ecs/system.h"

namespace tactus::arena {

class BotSystem;
class PlayerSystem;

// What a player sends each tick.
struct Controls {
  // A length of 1 is full speed, and so is anything longer.
  Vec2 move;
  Angle aim;
  bool fire = false;

  static constexpr auto Spec() {
    return InputSpec("Controls", Field("move", &Controls::move).Quantize(16),
                     Field("aim", &Controls::aim).Quantize(1024).Interpolate(),
                     Field("fire", &Controls::fire));
  }
};

// What a fighter is trying to do.
struct Intent {
  Controls controls;

  using Writers = WrittenBy<BotSystem, PlayerSystem>;
  static constexpr auto Spec() { return ComponentSpec("Intent", Field("controls", &Intent::controls)); }
};

// Turns intent into velocity, at up to MaxSpeed.
class WalkSystem : public System<WalkSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Walk").After("Respawn"); }
  void Update() override;
};

}  // namespace tactus::arena
