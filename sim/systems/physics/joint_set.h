#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/world_editor.h"
#include "sim/systems/physics.h"

namespace tactus::internal {

using PhysicsWorld = WorldEditor<builtin::PhysicsSystem>;

// A cache of a world's joints, and of which entities they join.
class JointSet {
 public:
  struct Link {
    // The one that has the Joint, and the two that it joins. `to` is the default entity for the world.
    Entity holder, body, to;
    bool collide;
    // Of the holder and the whole Joint.
    uint64_t hash;

    Entity OtherThan(Entity end) const { return end == body ? to : body; }
  };

  // Fills in the joints that are new, and reads them all again if any has changed. Returns whether
  // it added a component to any.
  bool Refresh(PhysicsWorld world);

  // In order of holder.
  std::span<const Link> links() const { return links_; }
  // The ends of those that came, went or changed since ClearDisturbed.
  std::span<const Entity> disturbed() const { return disturbed_; }
  void ClearDisturbed() { disturbed_.clear(); }

  // Calls fn(link) for each of an entity's joints.
  template <class Fn>
  void ForEachOf(Entity entity, Fn fn) const {
    if (links_.empty() || entity == Entity()) return;
    for (uint32_t i = starts_[BucketOf(entity)]; i < starts_[BucketOf(entity) + 1]; ++i) {
      const Link& link = links_[by_end_[i]];
      if (link.body == entity || link.to == entity) fn(link);
    }
  }
  // Whether a joint between them keeps them from colliding.
  bool KeepsApart(Entity a, Entity b) const {
    bool found = false;
    ForEachOf(a, [&](const Link& link) { found = found || (!link.collide && link.OtherThan(a) == b); });
    return found;
  }

 private:
  bool HasChanged(PhysicsWorld world);
  bool Read(PhysicsWorld world);
  void IndexEnds();
  uint32_t BucketOf(Entity end) const { return end.slot() & mask_; }

  std::vector<ChunkVersion> versions_;
  std::vector<Link> links_;
  std::vector<Link> old_links_;
  std::vector<Entity> disturbed_;
  // Indexes of links, by the buckets of their ends. starts_ says where each bucket begins.
  uint32_t mask_ = 0;
  std::vector<uint32_t> by_end_;
  std::vector<uint32_t> starts_;
};

}  // namespace tactus::internal
