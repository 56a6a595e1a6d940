#pragma once

#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"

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
    return SingletonSpec("MatchResult", Field("ended", &S::ended), Field("winner", &S::winner),
                         Field("winning_team", &S::winning_team), Field("reason", &S::reason))
        .Managed();
  }
};

}  // namespace tactus
