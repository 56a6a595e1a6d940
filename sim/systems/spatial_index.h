// Spatial queries for games.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/system.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/colliders.h"
#include "sim/systems/lag/seen_world.h"
#include "sim/systems/movement.h"
#include "sim/systems/obstacle.h"
#include "sim/systems/point_tree.h"

namespace tactus {

struct SpatialHit {
  Entity entity;
  Fixed distance;

  friend bool operator==(const SpatialHit&, const SpatialHit&) = default;
};

// Answers queries about a set of bodies. Hits come nearest first, and in order of id at equal
// distances, whatever the cell size. A span of hits lasts until the next query.
//
// An entity's body is its Obstacle or its solid colliders, or else the circle or sphere of its Radius. Under
// rules 1 it is always the last.
class SpatialQueries {
 public:
  // Those whose centre is within `radius`.
  std::span<const SpatialHit> Within(Vec3 center, Fixed radius);
  // Those whose body touches the circle or sphere. The distance is between centres.
  std::span<const SpatialHit> Overlapping(Vec3 center, Fixed radius);
  // The first of Within that `accept` takes. It may be called for any entity in range, more than once.
  std::optional<SpatialHit> Nearest(Vec3 center, Fixed max_distance = Fixed::Max()) {
    return Nearest(center, max_distance, [](Entity) { return true; });
  }
  std::optional<SpatialHit> Nearest(Vec3 center, Fixed max_distance, FunctionRef<bool(Entity)> accept);
  // Those whose body the segment touches, with the distance from `from` at which it enters: 0 if it
  // starts inside. Good to a few last places for segments of up to a million units.
  std::span<const SpatialHit> Raycast(Vec3 from, Vec3 to);

 protected:
  using Body = internal::PointTree::Point;

  explicit SpatialQueries(Fixed cell_size) : cell_size_(std::max(cell_size, Fixed::Ratio(1, 256))) {}

  // Call Clear, then Add for each entity, then Build. `has_shape` says whether it has a Collider or an
  // Obstacle.
  void Clear();
  void Add(Entity entity, const Position& position, const Radius* radius, bool has_shape) {
    unsorted_.push_back(
        {entity, position.value, radius == nullptr ? Fixed() : std::max(radius->value, Fixed())});
    if (has_shape) shaped_.push_back(unsorted_.back());
  }
  // `colliders` is called only if their shapes are needed.
  void Build(uint32_t rules_version, FunctionRef<builtin::Colliders()> colliders);

 private:
  // Calls fn for at least every body whose centre is within `margin` of the box that `a` and `b` span.
  void ForEachNear(Vec3 a, Vec3 b, Fixed margin, FunctionRef<void(const Body&)> fn) const;
  // The same for at least every body that itself comes within `margin` of that box.
  void ForEachReaching(Vec3 a, Vec3 b, Fixed margin, FunctionRef<void(const Body&)> fn);
  std::optional<SpatialHit> NearestInTree(Vec3 center, Fixed max_distance,
                                          FunctionRef<bool(Entity)> accept) const;
  // Notes how many bodies a query of the grid looked at, and builds the tree once that would have been
  // cheaper.
  void NoteGridCost(size_t bodies);
  std::span<const SpatialHit> FindAround(Vec3 center, Fixed radius, bool add_bodies);
  std::span<const SpatialHit> SortedHits();
  // Null for an entity whose body is its Radius.
  const Body* FindShaped(Entity entity) const;
  builtin::ColliderFilter OnlyShaped() const;

  Fixed cell_size_;
  Fixed max_radius_;
  // Rules 1 used only the grid, where a ray could miss a very large body that it ended on.
  bool under_rules1_ = false;
  internal::SpatialGrid grid_;
  std::vector<Body> unsorted_;
  // By rank in the grid.
  std::vector<Body> bodies_;
  // The grid is slow for clumps, for distant bodies and where a few are very large. The tree then gives the
  // same hits. It is empty until then.
  internal::PointTree tree_;
  size_t grid_cost_ = 0;
  std::vector<SpatialHit> hits_;
  // Those whose bodies `colliders_` has, in order of id.
  std::vector<Body> shaped_;
  std::optional<builtin::Colliders> colliders_;
};

// A system's own index of the entities that have a Position and pass the query filters:
//
//   SpatialIndex<With<Health>> targets_;
//   for (const SpatialHit& hit : targets_.In(world()).Within(center, 5)) ...
//
// It is a cache, so it needs no saving.
template <class... Filters>
class SpatialIndex : private SpatialQueries {
 public:
  // Queries are fastest when the cell is about as large as their radius.
  explicit SpatialIndex(Fixed cell_size = 8) : SpatialQueries(cell_size) {}

  // The first call in each run of a system, or each command, rebuilds the index. Later calls in that
  // run see the entities as they were then.
  template <class Who>
  SpatialQueries& In(WorldEditor<Who> world) {
    if (StartOver({world.activity_serial(), std::nullopt})) {
      world.template Each<Filters...>([this](Entity entity, const Position& position, const Radius* radius,
                                             const builtin::Collider* collider, const Obstacle* obstacle) {
        Add(entity, position, radius, collider != nullptr || obstacle != nullptr);
      });
      Build(world.rules_version(), [&] { return builtin::Colliders(world); });
    }
    return *this;
  }

  // As In, but with each body where the player saw it: see SeenWorld. The filters apply to the present. It
  // also rebuilds the index if the last call was In, or was for another player.
  template <class Who>
  SpatialQueries& SeenBy(WorldEditor<Who> world, PlayerId player) {
    if (StartOver({world.activity_serial(), player})) {
      const SeenWorld<Who> seen(world, player);
      world.template Each<With<Position>, Filters...>(
          [&](Entity entity, const builtin::Collider* collider, const Obstacle* obstacle) {
            const std::optional<Position> position = seen.template Find<Position>(entity);
            const std::optional<Radius> radius = seen.template Find<Radius>(entity);
            if (position)
              Add(entity, *position, radius ? &*radius : nullptr, collider != nullptr || obstacle != nullptr);
          });
      Build(world.rules_version(), [&] { return builtin::Colliders(world).SeenBy(player); });
    }
    return *this;
  }

 private:
  // The run that the index was built in, and the player whose view it holds.
  using Key = std::pair<uint64_t, std::optional<PlayerId>>;

  // False if the index already holds this.
  bool StartOver(const Key& key) {
    if (std::exchange(key_, key) == key) return false;
    Clear();
    return true;
  }

  std::optional<Key> key_;
};

}  // namespace tactus
