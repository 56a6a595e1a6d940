#pragma once

#include <optional>

#include "sim/ecs/system.h"

namespace tactus {

class MatchSystem;

// How the match came out. Once it has ended, its host runs no more ticks.
struct MatchResult {
  std::optional<PlayerId> winner;
  std::optional<TeamId> winning_team;
  // For people.
  Text<127> reason;
  bool ended = false;

  using Writers = WrittenBy<MatchSystem>;
  static constexpr auto Spec() {
    using S = MatchResult;
    return SingletonSpec("tactus.MatchResult", Field("ended", &S::ended), Field("winner", &S::winner),
                         Field("winning_team", &S::winning_team), Field("reason", &S::reason))
        .Managed();
  }
};

// Broadcast to systems and sent to every player, once. With no winner, it is a draw.
struct MatchEndedEvent {
  std::optional<PlayerId> winner;
  std::optional<TeamId> winning_team;
  Text<127> reason;

  static constexpr auto Spec() {
    using S = MatchEndedEvent;
    return EventSpec("tactus.MatchEnded", Field("winner", &S::winner),
                     Field("winning_team", &S::winning_team), Field("reason", &S::reason));
  }
};

// Broadcast when the world's clock reaches PlaySettings::time_limit. A handler can end the match with a
// winner. If none does, it ends in a draw.
struct TimeLimitEvent {};

class MatchSystem : public System<MatchSystem> {
 public:
  // It comes after the game's systems, so that a win in the last tick stands.
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Match").InGroup(kPresentationGroup).NotPredicted();
  }
  void Update() override;

  // Ends the match; the rest of the tick still runs. Returns false, and does nothing, if it has ended
  // already, and on a ghost client, which waits for the server's word.
  bool End(const MatchEndedEvent& outcome);
};

}  // namespace tactus
