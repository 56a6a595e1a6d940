// Which colliders each awake body may touch.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/collision/manifold.h"
#include "sim/systems/collision/collider_index.h"
#include "sim/systems/movement/work_budget.h"
#include "sim/systems/physics/gyration.h"

namespace tactus::internal {

// What a pair of nearby parts counts for in a WorkBudget.
inline constexpr int64_t kStepsPerPair = 50;

// All that the narrow phase reads of a proxy whose shape is one circle or box.
struct alignas(32) Footprint {
  // Whether their bounds are within kContactMargin. This is what "near" means to bodies.
  bool IsNear(const Footprint& other) const {
    const int apart = int{max.x < other.min.x} | int{other.max.x < min.x} | int{max.y < other.min.y} |
                      int{other.max.y < min.y};
    return apart == 0;
  }
  // Takes the bounds and the place of the proxy's present pose.
  void Follow(const Proxy& proxy);

  Vec2 min{Fixed::Max(), Fixed::Max()}, max{Fixed::Min(), Fixed::Min()};
  collision::PlacedRectangle rectangle;
  Entity entity;
  // In SolverBodies, while it is awake.
  uint32_t slot = 0;
  // Raw Fixed. The product of two roots is the friction of a pair.
  int32_t friction_root = 0;
  int32_t restitution = 0;
  Mobility mobility = Mobility::kGone;
  collision::Form form = collision::Form::kOther;
  // Whether it has one part, which is solid both ways. The form, friction and restitution are then that
  // part's.
  bool simple = false;
  // Whether that part is a rectangle that has the proxy's own centre and turn.
  bool centered = false;
};

// A dynamic body's, copied from its shape so that a tick reads them in order.
struct alignas(64) Inertia {
  collision::Mass mass;
  Gyration gyration;
};

// The geometric mean of two frictions is the product of their roots. All are raw Fixed.
inline int32_t FrictionRootOf(const collision::Surface& surface) {
  return collision::LowBits(Sqrt(surface.friction));
}
inline int32_t FrictionOf(int32_t root, int32_t other_root) {
  return collision::LowBits(Fixed::FromRaw(root) * Fixed::FromRaw(other_root));
}

// Whether any of their solid parts could meet.
inline bool MayCollide(const Proxy& a, const Proxy& b) {
  return a.shape().solid_layers().Meets(b.shape().solid_layers()) && !a.IsRelatedTo(b);
}

// A body with no mass of its own counts as having 1.
inline collision::Precise MassOrOne(const collision::Shape& shape) {
  return shape.mass().total > 0 ? shape.mass().total : collision::Precise(1);
}
// The part of an impulse between two proxies that the first takes, as a fraction.
int32_t ShareOf(const Proxy& body, const Proxy& other);

// A cache, in which each pair that has an awake body is listed once: by that body, or by the smaller of two.
// A list also has others that are not near, and those depend on history.
class PairCache {
 public:
  struct Pair {
    // The other's entity slot, by which a list is sorted.
    uint32_t key;
    ProxyId other;
    int32_t share;
  };

  // Takes in the index's body log, which the caller then clears. Past the budget it gives up, and the cache
  // is of no more use.
  void Update(ColliderIndex& index, WorkBudget& budget);

  // In order of entity slot.
  std::span<const ProxyId> awake() const { return awake_; }
  std::span<const Pair> PairsOf(ProxyId body) const { return lists_[body].pairs; }
  // False if the other is gone, whether or not its id has been given out again.
  bool IsCurrent(const Pair& pair) const { return footprints_[pair.other].entity.slot() == pair.key; }
  // An awake body's is where it was at the last call of Follow.
  Footprint& operator[](ProxyId id) { return footprints_[id]; }
  const Footprint& operator[](ProxyId id) const { return footprints_[id]; }
  const Inertia& InertiaOf(ProxyId body) const { return inertias_[body]; }
  size_t size() const { return footprints_.size(); }

  // Calls fn(id) for each sleeping body that is near an awake one, perhaps more than once.
  template <class Fn>
  void ForEachDisturbed(const ColliderIndex& index, Fn fn);

 private:
  struct List {
    std::vector<Pair> pairs;
    // False only if none of them is asleep.
    bool has_sleeper = false;
  };

  void UpdateFootprints(ColliderIndex& index);
  void Announce(ColliderIndex& index, ProxyId id, WorkBudget& budget);
  // Puts `other` into the owner's list, or takes it out.
  void Relist(const ColliderIndex& index, ProxyId owner, ProxyId other, bool listed);

  std::vector<Footprint> footprints_;
  std::vector<Inertia> inertias_;
  std::vector<List> lists_;
  std::vector<ProxyId> awake_;
  std::vector<ProxyId> woken_;
  std::vector<ProxyId> merged_;
};

// The same test as Footprint::IsNear.
bool AreNear(const Proxy& a, const Proxy& b);

template <class Fn>
void PairCache::ForEachDisturbed(const ColliderIndex& index, Fn fn) {
  for (const ProxyId body : awake_) {
    List& list = lists_[body];
    if (!list.has_sleeper) continue;
    list.has_sleeper = false;
    for (const Pair& pair : list.pairs) {
      if (footprints_[pair.other].mobility != Mobility::kAsleep || !IsCurrent(pair)) continue;
      list.has_sleeper = true;
      if (AreNear(index[body], index[pair.other])) fn(pair.other);
    }
  }
}

}  // namespace tactus::internal
