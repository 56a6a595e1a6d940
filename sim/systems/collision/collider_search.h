// One query of a game, from the broad phase down to the parts of shapes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/collision/convex.h"
#include "sim/systems/colliders.h"
#include "sim/systems/collision/collider_index.h"

namespace tactus::internal {

// The lag-compensated colliders as one player saw them.
struct SeenColliders {
  PlayerId player = 0;
  // Those whose proxies in the index do not count, in order of id.
  std::vector<Entity> replaced;
  // Those of them that the player saw.
  std::vector<Proxy> proxies;
};

// Its results do not depend on the order in which the index is visited. It follows the rules of Colliders.
class ColliderSearch {
 public:
  // `seen` is null for the present.
  ColliderSearch(const ColliderIndex& index, const SeenColliders* seen, const builtin::ColliderFilter& filter)
      : index_(index), seen_(seen), filter_(filter) {}

  std::optional<builtin::ColliderHit> FirstAlong(const collision::Convex& solid, Vec3 step) const;
  std::vector<builtin::ColliderHit> AllAlong(const collision::Convex& solid, Vec3 step) const;
  std::vector<builtin::ColliderHit> AllTouching(const collision::Convex& solid) const;
  std::optional<builtin::ColliderHit> Nearest(const collision::Convex& solid, Fixed max_distance) const;

 private:
  // Calls fn(hit) for each part in the way. fn returns the distance beyond which hits no longer matter.
  template <class Fn>
  void ForEachHitAlong(collision::Convex solid, Vec3 step, Fn fn) const;
  // Calls fn(hit) for each part whose gap is at most `reach`.
  template <class Fn>
  void ForEachHitWithin(collision::Convex solid, Fixed reach, Fn fn) const;

  bool IsReplaced(const Proxy& proxy) const;
  bool Wants(const Proxy& proxy) const;
  bool Wants(const collision::Surface& surface) const;

  const ColliderIndex& index_;
  const SeenColliders* seen_;
  const builtin::ColliderFilter& filter_;
};

}  // namespace tactus::internal
