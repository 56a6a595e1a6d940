#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/systems/physics/joint_set.h"
#include "sim/systems/physics/pair_cache.h"

namespace tactus::internal {

// Puts islands to sleep and wakes them. An island is the dynamic bodies that joints and nearness connect.
//
// Who wakes follows from the state alone: a body whose surroundings no longer match its Asleep, one that is
// near or joined to an awake body, and then all of its island. The change log only says which bodies need no
// check.
class Sleep {
 public:
  // Call it with each body log, before the pairs take that in.
  void NoteChanges(ColliderIndex& index, const PairCache& pairs, const JointSet& joints);

  // These return whether they changed the world, which leaves the index out of date.
  bool Wake(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs, const JointSet& joints);
  bool Settle(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs, const JointSet& joints);

 private:
  // A set of proxies, in the order that they were added.
  struct ProxySet {
    void Add(ProxyId id);
    void Clear();

    std::vector<ProxyId> ids;
    std::vector<uint8_t> has;
  };

  void SuspectJoined(const ColliderIndex& index, const JointSet& joints, Entity entity);
  void SuspectUnseen(PhysicsWorld world, const ColliderIndex& index, const JointSet& joints);
  uint32_t IslandOf(uint32_t slot);

  // Those whose surroundings may have changed.
  ProxySet suspects_;
  ProxySet waking_;
  std::vector<Entity> woken_;
  Vec3 gravity_;
  // The bodies of the joints whose other end is not in the index, so that no log has its moves.
  std::vector<Entity> loosely_joined_;
  bool joined_ends_changed_ = false;
  // By awake slot: a forest of islands, and whether each root's has a body that is not ready.
  std::vector<uint32_t> parents_;
  std::vector<uint8_t> restless_;
  std::vector<std::pair<Entity, uint64_t>> settling_;
};

}  // namespace tactus::internal
