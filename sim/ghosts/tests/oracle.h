// What a client should see, worked out an entity at a time with none of the replicator's code.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/ghosts/server/ghost_rules.h"

namespace tactus::test {

struct SeenGhost {
  std::string prototype;
  bool predicted = false;
  // By name: the lanes, and whether it is enabled.
  std::map<std::string, std::pair<std::vector<Lane>, bool>> components;

  friend bool operator==(const SeenGhost&, const SeenGhost&) = default;
};
using SeenWorld = std::map<Entity, SeenGhost>;

SeenGhost Seen(GhostRef ghost);
SeenWorld Seen(const GhostSnapshot& snapshot);
std::string ToText(const SeenGhost& ghost);

// For one client of a scene that has no overrides.
class Oracle {
 public:
  Oracle(std::optional<PlayerId> player, RelevancyRule rule) : viewer_{player}, rule_(rule) {}

  // Call once for each snapshot, since a view remembers its centre.
  SeenWorld Expect(const WorldState& state, const View& view);

 private:
  void Aim(WorldView world, const View& view);
  bool Owns(WorldView world, Entity root) const;
  bool MaySee(WorldView world, Entity root) const;
  bool InView(WorldView world, Entity root) const;

  GhostViewer viewer_;
  RelevancyRule rule_;
};

// The entity, or its nearest ancestor that has a Ghost.
std::optional<Entity> GhostRoot(WorldView world, Entity entity);
std::vector<Entity> EntitiesOf(const WorldState& state, Domain domain);

}  // namespace tactus::test
