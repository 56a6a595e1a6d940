#pragma once

#include <optional>

#include "examples/football/footballers.h"
#include "sim/ecs/system.h"

namespace tactus::football {

// A player who joins takes over a bot, by becoming its GhostOwner, and the bot plays on when they leave. They
// get the team that they asked for if it has a bot left, or else the one with fewer players.
class PlayerSystem : public System<PlayerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Player").InGroup(kInputGroup); }
  void Initialize() override;
  void Update() override;

 private:
  void OnPlayerJoinedEvent(const PlayerJoinedEvent& event);
  void OnPlayerLeftEvent(const PlayerLeftEvent& event);

  Team PreferredTeam(PlayerId player) const;
  // The one with the lowest id, of the team's footballers that no player has.
  std::optional<Entity> FreeFootballer(Team team) const;
};

}  // namespace tactus::football
