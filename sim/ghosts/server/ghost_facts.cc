#include "sim/ghosts/server/ghost_facts.h"

#include <algorithm>

namespace tactus::internal {

void SeatTeams::Load(const WorldState& state) {
  teams_.clear();
  WorldView(state).Each<InDomain<Domain::kHidden>, IncludePaused>([this](const Seat& seat) {
    if (seat.team) teams_.emplace_back(seat.player, *seat.team);
  });
  std::ranges::sort(teams_);
}

std::optional<TeamId> SeatTeams::Of(std::optional<PlayerId> player) const {
  if (!player) return std::nullopt;
  const auto found =
      std::ranges::lower_bound(teams_, *player, std::less(), &std::pair<PlayerId, TeamId>::first);
  return found != teams_.end() && found->first == *player ? std::optional(found->second) : std::nullopt;
}

GhostFacts GhostFacts::Of(const Ghost& ghost, const GhostOwner* owner, const GhostTeam* team,
                          bool has_position) {
  return {owner == nullptr ? kNone : std::max(owner->player, kNone),
          team == nullptr ? kNone : std::max(team->team, kNone),
          std::clamp(ghost.priority, 1, 1000),
          ghost.mode,
          ghost.visible_to,
          ghost.always_relevant || !has_position};
}

}  // namespace tactus::internal
