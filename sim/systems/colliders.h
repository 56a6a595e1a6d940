// Ray casts, shape casts, overlaps and closest points. docs/collision.md explains them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world_editor.h"
#include "sim/systems/collider.h"
#include "sim/systems/collision_system.h"

namespace tactus {
namespace internal {
class ColliderSearch;
struct SeenColliders;
}  // namespace internal

namespace builtin {

// A longer cast is cut short, and no closest point is farther.
inline constexpr Fixed kMaxQueryDistance = 4'000'000;

// Which colliders a query finds.
struct ColliderFilter {
  // Those that are on any of these.
  uint32_t layers = kAllLayers;
  // Sensors as well as solid ones.
  bool sensors = false;
  // Casts meet one-way surfaces from every side, and not only from above.
  bool two_sided = false;
  // Neither this entity nor its children.
  std::optional<Entity> ignore;
  // Only those that it takes. It may be asked about any entity, in any order and more than once, so it must
  // change nothing.
  std::function<bool(Entity)> accept;
};

// What a query casts or tests. Only the collider's geometry counts. It cannot be a shape that needs buffers.
struct QueryShape {
  Collider collider;
  Vec3 position;
  Angle facing;
};

struct ColliderHit {
  friend bool operator==(const ColliderHit&, const ColliderHit&) = default;

  Entity entity;
  // 0 for the entity's Collider or Obstacle, and from 1 for its ColliderParts.
  uint16_t collider = 0;
  // Whether the query overlaps it, or did at the start of a cast.
  bool inside = false;
  // How far a cast went. For other queries it is the gap, which is negative for an overlap.
  Fixed distance;
  // On the collider's surface.
  Vec3 point;
  // A unit vector out of that surface.
  Vec3 normal;
};

// The index for queries outside a system, as in tests and tools. Keep it, and it follows a world's changes.
class ColliderCache {
 public:
  ColliderCache();
  ~ColliderCache();

 private:
  friend class Colliders;

  std::unique_ptr<internal::ColliderIndex> index_;
};

// Answers queries about the colliders and obstacles of a world, paused ones included:
//
//   const Colliders colliders(world());
//   if (const auto hit = colliders.Raycast(eye, target, {.ignore = guard})) ...
//
// Each collider gives at most one hit, which is its nearest. Hits come in order of distance, then of entity,
// then of collider. A query with a bad shape gives the cause.
class Colliders {
 public:
  using Hits = std::vector<ColliderHit>;

  // The first one in each run of a system, or each command, brings the world's index up to date. Later ones
  // in that run see the entities as they were then. It lasts until the run ends.
  template <class Who>
  explicit Colliders(WorldEditor<Who> world) : world_(world.state()) {
    auto& system = world.template System<CollisionSystem>();
    if constexpr (internal::kIsClientOnly<Who>) {
      index_ = &system.IndexForClients();
    } else {
      // A test or a tool edits its world in no run.
      index_ = internal::kIsSystem<Who> ? &system.IndexForRun() : &system.FreshIndex();
    }
  }
  // It sees the world as it is now, and lasts until the cache is used again.
  Colliders(WorldView world, ColliderCache& cache);

  // Takes in what has changed since the run's first query.
  void Refresh();
  // The same, with each LagCompensated entity at the Position and Facing that the player saw: see SeenWorld.
  // It takes time for each such entity, so keep the result for all of one player's queries.
  Colliders SeenBy(PlayerId player) const;

  std::optional<ColliderHit> Raycast(Vec3 from, Vec3 to, const ColliderFilter& filter = {}) const;
  Hits RaycastAll(Vec3 from, Vec3 to, const ColliderFilter& filter = {}) const;

  // The shape moves by `step`. It does not meet a surface that it only slides along, or leaves.
  Result<std::optional<ColliderHit>> Cast(const QueryShape& shape, Vec3 step,
                                          const ColliderFilter& filter = {}) const;
  Result<Hits> CastAll(const QueryShape& shape, Vec3 step, const ColliderFilter& filter = {}) const;

  // Those that touch or overlap a shape, or a circle or sphere. A radius of 0 finds what holds a point.
  Result<Hits> Overlapping(const QueryShape& shape, const ColliderFilter& filter = {}) const;
  Hits Overlapping(Vec3 center, Fixed radius, const ColliderFilter& filter = {}) const;

  // The nearest one whose gap is at most `max_distance`.
  std::optional<ColliderHit> Closest(Vec3 point, Fixed max_distance = kMaxQueryDistance,
                                     const ColliderFilter& filter = {}) const;
  Result<std::optional<ColliderHit>> Closest(const QueryShape& shape, Fixed max_distance = kMaxQueryDistance,
                                             const ColliderFilter& filter = {}) const;

  // Whether the entity has an Obstacle, or a collider on any layer that is no sensor.
  bool IsSolid(Entity entity) const;

 private:
  internal::ColliderSearch Search(const ColliderFilter& filter) const;

  WorldView world_;
  internal::ColliderIndex* index_;
  // Null for the present.
  std::shared_ptr<const internal::SeenColliders> seen_;
};

}  // namespace builtin
}  // namespace tactus
