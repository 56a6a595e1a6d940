// What decides who gets a ghost, and which of its fields.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "sim/ecs/ghost.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/server/ghost_viewer.h"

namespace tactus::internal {

// The team of each seat in one state. It finds one without a search through the seats.
class SeatTeams {
 public:
  void Load(const WorldState& state);
  // Empty for a spectator, and for a player with no seat or no team.
  std::optional<TeamId> Of(std::optional<PlayerId> player) const;

 private:
  // In order of player.
  std::vector<std::pair<PlayerId, TeamId>> teams_;
};

// How a client stands to a ghost.
enum class Relation : uint8_t {
  kOutsider,  // The ghost belongs to another player or team.
  kNeutral,   // The ghost has no owner and no team.
  kTeammate,
  kOwner,
};
inline constexpr int kRelationCount = 4;

// Whether a rule's audience keeps something from a client for the sake of a team.
constexpr bool TeamRuleWithholds(SendRule rule, Relation relation) {
  return (rule.audience == Audience::kTeam && relation < Relation::kTeammate) ||
         (rule.audience == Audience::kTeamIfOwned && relation == Relation::kOutsider);
}

// A ghost's Ghost, GhostOwner and GhostTeam, which its descendants share.
struct GhostFacts {
  static constexpr int64_t kNone = -1;

  // `owner` and `team` are null if the ghost lacks them.
  static GhostFacts Of(const Ghost& ghost, const GhostOwner* owner, const GhostTeam* team, bool has_position);

  bool IsNeutral() const { return owner == kNone && team == kNone; }
  bool IsOwnedBy(const GhostViewer& viewer) const { return viewer.player == owner && owner != kNone; }
  // Whether `visible_to` admits a client that does not own the ghost.
  bool IsVisibleTo(const GhostViewer& viewer) const {
    return visible_to == Visibility::kEveryone ||
           (visible_to == Visibility::kTeam && viewer.team == team && team != kNone);
  }
  // For a client that does not own the ghost.
  Relation RelationTo(std::optional<TeamId> viewers_team, const SeatTeams& seats) const {
    if (IsNeutral()) return Relation::kNeutral;
    const bool allied = viewers_team && viewers_team == (team != kNone ? team : seats.Of(owner));
    return allied ? Relation::kTeammate : Relation::kOutsider;
  }

  PlayerId owner = kNone;
  TeamId team = kNone;
  int32_t priority = 1;
  GhostMode mode = GhostMode::kInterpolated;
  Visibility visible_to = Visibility::kEveryone;
  // Whatever the view.
  bool always_relevant = false;
};

}  // namespace tactus::internal
