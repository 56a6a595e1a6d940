#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/ghosts/server/ghost_index.h"

namespace tactus::internal {

// Keeps team-only fields from those outside a ghost's team. A section's key has no flag for a team, so
// teammates and outsiders share a layout, and an outsider's row holds the prototype's values in those fields.
// That takes no bytes, and a decoder need not know of teams.
class TeamFilter {
 public:
  explicit TeamFilter(GhostIndex& index) : index_(index) {}

  // Call after each update of the index.
  void BeginFrame();

  // A section of the entry's layout, as the clients of one team, or of none, may have it. They all get one
  // object, which is the section itself if it has nothing to withhold.
  std::shared_ptr<const GhostSection> Apply(const LayoutEntry& entry,
                                            std::shared_ptr<const GhostSection> section,
                                            std::optional<TeamId> team) {
    if (entry.team_columns.empty() && entry.team_buffers.empty()) [[likely]]
      return section;
    return Filter(entry, std::move(section), team);
  }

 private:
  // A section's layout and ids, which the result keeps alive, and the team.
  using Key = std::tuple<uintptr_t, uintptr_t, std::optional<TeamId>>;
  struct Result {
    std::shared_ptr<const GhostSection> section;
    uint64_t serial = 0;
  };

  std::shared_ptr<const GhostSection> Filter(const LayoutEntry& entry,
                                             std::shared_ptr<const GhostSection> section,
                                             std::optional<TeamId> team);
  // These read `relations_`. Each gives what `section` or `last` has, if that holds the same values.
  GhostColumn FilterColumn(const LayoutEntry::TeamColumn& column, const GhostSection& section,
                           const GhostSection* last);
  std::shared_ptr<const GhostItems> FilterItems(const LayoutEntry::TeamBuffer& buffer,
                                                const GhostSection& section, const GhostSection* last) const;

  GhostIndex& index_;
  // Those of this frame and the last.
  std::map<Key, Result> results_;
  // By row.
  std::vector<Relation> relations_;
  std::vector<Lane> values_;
};

}  // namespace tactus::internal
