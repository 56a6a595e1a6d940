#pragma once

#include "sim/ecs/system.h"

namespace tactus::arena {

class PlayerSystem;

// The fighter of a player. It is the same entity from join to leave, through every death.
struct Avatar {
  PlayerId player = 0;

  using Writers = WrittenBy<PlayerSystem>;
  static constexpr auto Spec() { return ComponentSpec("Avatar", Field("player", &Avatar::player)).Managed(); }
};

class PlayerSystem : public System<PlayerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Player").InGroup(kInputGroup); }
  void Initialize() override;
  void Update() override;

 private:
  void OnPlayerJoinedEvent(const PlayerJoinedEvent& event);
  void OnPlayerLeftEvent(const PlayerLeftEvent& event);
};

}  // namespace tactus::arena
