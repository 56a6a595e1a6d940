#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world_state.h"
#include "sim/systems/markers.h"
#include "sim/systems/markers/marker_rules.h"

namespace tactus {

// The markers of a client with no player. They follow the rules of a player's, over the entities that the
// client has, but never enter the world. Each call takes the client's world as it is shown.
class SpectatorMarkers {
 public:
  // It refuses what a player's command would be refused.
  Status Set(const WorldState& state, const SetMarkerCommand& command);
  void Clear(const WorldState& state, const ClearMarkerCommand& command);
  void Reset() { markers_ = {}; }
  // Call whenever the world has changed.
  void Update(const WorldState& state);

  // As FindMarkers. The query's player is ignored.
  std::vector<MarkerInfo> Find(const WorldState& state, const MarkerQuery& query = {}) const;
  // The followed marker's target, for View::follow.
  std::optional<Entity> followed() const;

 private:
  internal::MarkerPair Edit(const WorldState& state);

  // By kind.
  std::array<std::optional<Marker>, 2> markers_;
};

}  // namespace tactus
