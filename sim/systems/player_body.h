// A body for each player, which makes a world of data alone playable. docs/matches.md has the rules.
#pragma once

#include <optional>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"
#include "sim/systems/by_player.h"
#include "sim/systems/move_input.h"

namespace tactus {

class PlayerBodySystem;

// Where one team's players start.
struct TeamStart {
  TeamId team = 0;
  Box area;

  static constexpr auto Spec() {
    return PartSpec("TeamStart", Field("team", &TeamStart::team).AtLeast(0).Required(),
                    Field("area", &TeamStart::area).Required());
  }
};

// What to spawn for each player who joins. It starts in its team's area if there is one, or else in `area`,
// or else `at` a point, or else where its prototype says.
struct PlayerSpawn {
  EntityProtoId prototype;
  std::optional<Vec3> at;
  std::optional<Box> area;
  List<TeamStart, 8> teams;

  static constexpr auto Spec() {
    using S = PlayerSpawn;
    return SingletonSpec("tactus.PlayerSpawn", Field("prototype", &S::prototype).Required(),
                         Field("at", &S::at), Field("area", &S::area), Field("teams", &S::teams));
  }
};

// On what was spawned for the player that its GhostOwner names.
struct PlayerBody {
  using Writers = WrittenBy<PlayerBodySystem>;
  static constexpr auto Spec() { return ComponentSpec("tactus.PlayerBody").Managed(); }
};

// Spawns a body on a join and despawns it on a leave, and keeps its GhostTeam that of the seat.
class PlayerBodySystem : public System<PlayerBodySystem> {
 public:
  // It is late, so that it sees the team that a game's own handler gives to a player who joins.
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.PlayerBody")
        .InGroup(kPresentationGroup)
        .Before("Markers")
        .AlsoWhilePaused()
        .NotPredicted();
  }
  void Initialize() override;
  void Update() override;

  // Empty if the player has none.
  std::optional<Entity> BodyOf(PlayerId player) const;
  // Gives a player another body, as a join does. Empty if there is no PlayerSpawn, seat or room.
  std::optional<Entity> SpawnFor(PlayerId player);

 private:
  void OnPlayerJoinedEvent(const PlayerJoinedEvent& event);
  void OnPlayerLeftEvent(const PlayerLeftEvent& event);
  void OnEditAttemptEvent(EditAttemptEvent& event);

  Vec3 ChooseStart(const PlayerSpawn& spawn, std::optional<TeamId> team);

  // Refilled in each update.
  internal::ByPlayer<std::optional<TeamId>> teams_;
};

// Sets each body's Velocity from its player's MoveInput, at up to its MaxSpeed, or else the controls of its
// Character, which jumps while the input points up. A body whose player's input is not known keeps them: that
// is every body in a game with an input of its own, and on a ghost client those of the other players.
class MoveInputSystem : public System<MoveInputSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("tactus.MoveInput").InGroup(kInputGroup); }
  void Update() override;

 private:
  // Refilled in each update.
  internal::ByPlayer<MoveInput> inputs_;
};

}  // namespace tactus
