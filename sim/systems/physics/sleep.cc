#include "sim/systems/physics/sleep.h"

#include <algorithm>
#include <numeric>

#include "sim/math/spatial_grid.h"
#include "sim/systems/collision/digest.h"
#include "sim/systems/collision/placement.h"
#include "sim/systems/physics/bodies.h"

namespace tactus::internal {
namespace {

using builtin::Asleep;
using builtin::RigidBody;

// Finding islands takes a pass over all pairs, so it is done only in these ticks.
constexpr int64_t kTicksBetweenIslands = 8;

uint64_t DigestOf(const Proxy& proxy) {
  return Digest()
      .Add(proxy.entity)
      .Add(proxy.pose.position)
      .Add(proxy.facing.raw())
      .Add(proxy.cached->hash)
      .Add(proxy.is_dynamic())
      .value();
}

// Calls fn(id) for each proxy that a body is near and may collide with.
template <class Fn>
void ForEachNeighbor(const ColliderIndex& index, ProxyId id, Fn fn) {
  const Proxy& body = index[id];
  index.ForEachNear(Grown(body.bounds, collision::kContactMargin), [&](ProxyId other) {
    if (other != id && AreNear(body, index[other]) && MayCollide(body, index[other])) fn(other);
  });
}

// Sums do not depend on the order of the tree's visits.
uint64_t SurroundingsOf(PhysicsWorld world, const ColliderIndex& index, const JointSet& joints, ProxyId id) {
  const Entity entity = index[id].entity;
  uint64_t sum = 0;
  ForEachNeighbor(index, id, [&](ProxyId other) { sum += DigestOf(index[other]); });
  joints.ForEachOf(entity, [&](const JointSet::Link& link) {
    const Entity other = link.OtherThan(entity);

    sum += Digest()
               .Add(link.hash)
               .Add(world.IsAlive(other))
               .Add(world.Position(other))
               .Add(FacingOf(world, other).raw())
               .value();
  });
  return Digest()
      .Add(sum)
      .Add(DigestOf(index[id]))
      .Add(world.Singleton<builtin::Physics>().gravity)
      .Add(world.Get<Velocity>(entity).value)
      .AddRecord(world.Get<RigidBody>(entity))
      .value();
}

bool IsDrifting(PhysicsWorld world, Entity entity) {
  const Drift drift(WorldView(world.state()), entity);
  return drift.velocity != Vec2() || drift.spin != 0;
}

}  // namespace

void Sleep::ProxySet::Add(ProxyId id) {
  if (id >= has.size()) has.resize(id + size_t{1});
  if (has[id] == 0) ids.push_back(id);
  has[id] = 1;
}

void Sleep::ProxySet::Clear() {
  for (const ProxyId id : ids) has[id] = 0;
  ids.clear();
}

void Sleep::SuspectJoined(const ColliderIndex& index, const JointSet& joints, Entity entity) {
  joints.ForEachOf(entity, [&](const JointSet::Link& link) {
    if (const std::optional<ProxyId> other = index.Find(link.OtherThan(entity))) suspects_.Add(*other);
  });
}

void Sleep::NoteChanges(ColliderIndex& index, const PairCache& pairs, const JointSet& joints) {
  const auto suspect = [&](ProxyId id) {
    if (index[id].mobility == Mobility::kAsleep) suspects_.Add(id);
  };
  for (const ChangeLog::Change& change : index.body_log().changes()) {
    const Proxy& proxy = index[change.id];
    const Entity before = change.id < pairs.size() ? pairs[change.id].entity : Entity();
    if (before != proxy.entity) {
      for (const Entity end : {before, proxy.entity})
        joints.ForEachOf(end, [&](const JointSet::Link&) { joined_ends_changed_ = true; });
    } else if (change.mobility == Mobility::kAwake && proxy.mobility == Mobility::kAwake) {
      continue;
    }
    // A body that is dynamic no more may still have its Asleep.
    if (proxy.mobility == Mobility::kMoving || proxy.mobility == Mobility::kAsleep) suspects_.Add(change.id);
    if (index.sleeper_count() == 0) continue;
    if (change.mobility != Mobility::kGone) index.ForEachMovableNear(change.bounds, suspect);
    if (proxy.mobility != Mobility::kGone &&
        (change.mobility == Mobility::kGone || proxy.loose_bounds != change.bounds))
      index.ForEachMovableNear(proxy.loose_bounds, suspect);
    SuspectJoined(index, joints, before);
    if (proxy.entity != before) SuspectJoined(index, joints, proxy.entity);
  }
}

void Sleep::SuspectUnseen(PhysicsWorld world, const ColliderIndex& index, const JointSet& joints) {
  if (const Vec3 gravity = world.Singleton<builtin::Physics>().gravity; gravity != gravity_) {
    gravity_ = gravity;
    for (ProxyId id = 0; id < index.capacity(); ++id) {
      if (index[id].mobility == Mobility::kAsleep) suspects_.Add(id);
    }
  }
  if (joined_ends_changed_ || !joints.disturbed().empty()) {
    joined_ends_changed_ = false;
    loosely_joined_.clear();
    for (const JointSet::Link& link : joints.links()) {
      for (const Entity end : {link.body, link.to}) {
        if (end != Entity() && !index.Find(end)) loosely_joined_.push_back(link.OtherThan(end));
      }
    }
  }
  for (const std::span<const Entity> entities :
       {joints.disturbed(), std::span<const Entity>(loosely_joined_)}) {
    for (const Entity entity : entities) {
      if (const std::optional<ProxyId> id = index.Find(entity)) suspects_.Add(*id);
    }
  }
}

bool Sleep::Wake(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs, const JointSet& joints) {
  SuspectUnseen(world, index, joints);
  for (const ProxyId id : suspects_.ids) {
    const Proxy& proxy = index[id];
    const Asleep* asleep = world.Find<Asleep>(proxy.entity);
    if (asleep == nullptr || world.IsPaused(proxy.entity)) continue;
    if (!proxy.is_dynamic() || asleep->surroundings != SurroundingsOf(world, index, joints, id))
      waking_.Add(id);
  }
  suspects_.Clear();
  const auto wake = [&](ProxyId id) {
    if (index[id].mobility == Mobility::kAsleep) waking_.Add(id);
  };
  const auto wake_joined = [&](ProxyId id) {
    joints.ForEachOf(index[id].entity, [&](const JointSet::Link& link) {
      if (const std::optional<ProxyId> other = index.Find(link.OtherThan(index[id].entity))) wake(*other);
    });
  };
  if (index.sleeper_count() > 0) {
    pairs.ForEachDisturbed(index, wake);
    if (!joints.links().empty()) std::ranges::for_each(pairs.awake(), wake_joined);
  }
  if (waking_.ids.empty()) return false;
  // The list grows as the islands are found.
  for (size_t i = 0; i < waking_.ids.size(); ++i) {  // NOLINT(modernize-loop-convert)
    ForEachNeighbor(index, waking_.ids[i], wake);
    wake_joined(waking_.ids[i]);
  }
  // The game's handlers run in between, and a query of theirs can give out the ids again.
  woken_.clear();
  for (const ProxyId id : waking_.ids) woken_.push_back(index[id].entity);
  waking_.Clear();
  std::ranges::sort(woken_);
  for (const Entity entity : woken_) {
    if (RigidBody* body = world.TryEdit<RigidBody>(entity)) body->still_ticks = 0;
    world.Remove<Asleep>(entity);
  }
  return true;
}

uint32_t Sleep::IslandOf(uint32_t slot) {
  while (parents_[slot] != slot) slot = parents_[slot] = parents_[parents_[slot]];
  return slot;
}

bool Sleep::Settle(PhysicsWorld world, const ColliderIndex& index, PairCache& pairs, const JointSet& joints) {
  if (world.tick() % kTicksBetweenIslands != 0) return false;
  const std::span<const ProxyId> awake = pairs.awake();
  const uint32_t ticks_to_sleep = Bodies::TicksToSleep(world.settings().tick_rate);
  restless_.clear();
  for (const ProxyId id : awake) {
    // A system may have pushed it since it was last still.
    const RigidBody& body = world.Get<RigidBody>(index[id].entity);
    restless_.push_back(
        body.still_ticks < ticks_to_sleep ||
        !Bodies::IsStill(body, world.Get<Velocity>(index[id].entity).value.xy(), pairs.InertiaOf(id).mass));
  }
  if (std::ranges::count(restless_, 0) == 0) return false;

  parents_.resize(awake.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  for (uint32_t slot = 0; slot < awake.size(); ++slot) pairs[awake[slot]].slot = slot;
  const auto connect = [&](uint32_t slot, ProxyId other) {
    const uint32_t island = IslandOf(slot);
    if (index[other].mobility == Mobility::kMoving && IsDrifting(world, index[other].entity))
      restless_[island] = 1;
    if (index[other].mobility != Mobility::kAwake) return;
    const uint32_t joined = IslandOf(pairs[other].slot);
    parents_[joined] = island;
    restless_[island] |= restless_[joined];
  };
  for (uint32_t slot = 0; slot < awake.size(); ++slot) {
    const Proxy& body = index[awake[slot]];
    for (const PairCache::Pair& pair : pairs.PairsOf(awake[slot])) {
      if (pairs.IsCurrent(pair) && AreNear(body, index[pair.other])) connect(slot, pair.other);
    }
    joints.ForEachOf(body.entity, [&](const JointSet::Link& link) {
      if (const std::optional<ProxyId> other = index.Find(link.OtherThan(body.entity))) connect(slot, *other);
    });
  }

  settling_.clear();
  for (uint32_t slot = 0; slot < awake.size(); ++slot) {
    if (restless_[IslandOf(slot)] != 0) continue;
    const Entity entity = index[awake[slot]].entity;
    world.Edit<Velocity>(entity).value = {};
    world.Edit<RigidBody>(entity).spin = 0;
    settling_.emplace_back(entity, SurroundingsOf(world, index, joints, awake[slot]));
  }
  for (const auto& [entity, surroundings] : settling_) world.Add(entity, Asleep{surroundings});
  return !settling_.empty();
}

}  // namespace tactus::internal
