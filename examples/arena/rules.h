#pragma once

#include <cstdint>

#include "sim/ecs/system.h"

namespace tactus::arena {

// Set by the scene.
struct MatchRules {
  // What each player controls.
  EntityProtoId avatar;
  TimeSpan respawn_delay = TimeSpan::Seconds(3);
  int64_t kills_to_win = 10;

  using Writers = WrittenBy<>;
  static constexpr auto Spec() {
    return SingletonSpec("MatchRules", Field("avatar", &MatchRules::avatar).Required(),
                         Field("respawn_delay", &MatchRules::respawn_delay).Positive(),
                         Field("kills_to_win", &MatchRules::kills_to_win).Positive());
  }
};

}  // namespace tactus::arena
