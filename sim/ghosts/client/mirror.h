#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/replica.h"
#include "sim/ghosts/client/ghost_binding.h"
#include "sim/ghosts/client/ghost_history.h"

namespace tactus::internal {

// Writes ghosts into a world under the server's ids, and raises the life-cycle events.
class Mirror {
 public:
  // The world must be empty, and have WorldOptions::Role::kMirror.
  explicit Mirror(World world) : replica_(std::move(world)) {}

  const WorldState& state() const { return replica_.state(); }

  // It lasts as long as the mirror. Fails on a component that the game lacks, or too many layouts.
  Result<const GhostBinding*> Bind(const GhostLayout& layout);
  // Whether a world with this content could have made the id.
  bool IsServerId(Entity id) const;
  Status CheckIds(Domain domain, std::span<const Entity> ids) const;

  // A frame is these steps, in order. Every shutdown event comes before anything is removed and
  // every init event after all is written, so that handlers can follow references between ghosts.
  void BeginFrame(int64_t tick, uint64_t frame, bool paused) { replica_.BeginLoad(tick, frame, paused); }
  void Remove(std::span<const Entity> ghosts);
  // It keeps all its components, and no event is raised. The new slot must be free.
  void Rename(Entity from, Entity to) { replica_.Rename(from, to); }
  // Makes the entity if it is missing, in which case its slot must be free.
  void Show(Entity ghost, const GhostPose& pose);
  // Writes one component of those ghosts that are in their binding's table. `lanes` has a record for each
  // ghost.
  void Write(std::span<const Entity> ghosts, const GhostBinding& binding,
             const GhostBinding::Component& component, const Lane* lanes);
  // Runs client-only systems once for each of `ticks`, and if there are none but `changed`, as in a pause.
  Status EndFrame(int64_t ticks, bool changed);

 private:
  struct Added {
    Entity ghost;
    // Null for a new entity.
    const RecordType* type;
  };

  Location Place(Entity ghost, const GhostBinding& binding);
  Location Move(Entity ghost, Location from, Table& to);
  void WriteBuffers(Entity ghost, const GhostSample& sample);
  // The component's lanes in the pose.
  const Lane* Blend(const GhostBinding::Component& component, const GhostPose& pose);

  Replica replica_;
  std::map<GhostLayoutKey, GhostBinding> bindings_;
  std::vector<Added> added_;
  std::vector<Lane> blended_;
};

}  // namespace tactus::internal
