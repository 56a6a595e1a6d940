#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/netplay/client/drawn_world.h"
#include "sim/systems/collision/shape_cache.h"

namespace tactus::capi {

// The colliders of a drawn world, in the simulation's own geometry and at the poses that are shown. It keeps
// only caches, so any call can be about any world.
class ShownColliders {
 public:
  // FindContacts tests no more pairs than this, counting both entities and their convex parts.
  static constexpr size_t kMaxPairs = 100'000;

  // Equal for equal shapes, and below 2^53. It is 0 for an entity with no valid Collider.
  uint64_t KeyOf(const netplay::DrawnWorld& world, Entity entity);

  // These two are laid out as tactus.h says, and last until the next call.
  std::span<const double> OutlinesOf(const netplay::DrawnWorld& world, Entity entity);
  std::span<const double> FindContacts(const netplay::DrawnWorld& world, const Box& area);

 private:
  struct Placed {
    const collision::Shape& shape() const { return cached->shape; }

    Entity entity;
    std::shared_ptr<const internal::CachedShape> cached;
    collision::Pose pose;
    // With room for the contact margin.
    Box bounds;
    bool moves = false;
  };

  // Null if it has no valid Collider.
  std::shared_ptr<const internal::CachedShape> ShapeOf(const netplay::DrawnWorld& world, Entity entity);
  void PlaceAll(const netplay::DrawnWorld& world, const Box& area);
  void ListJoined(const netplay::DrawnWorld& world);
  bool CanTouch(const netplay::DrawnWorld& world, const Placed& a, const Placed& b) const;
  void AddContacts(const Placed& a, const Placed& b, int dimensions);
  void AddContacts(const Placed& a, const collision::Part& of_a, const Placed& b, const collision::Part& of_b,
                   int dimensions);
  void AddPoint(Vec3 point);

  internal::ShapeCache shapes_;
  std::vector<double> answer_;

  // The rest is for FindContacts.
  std::vector<Placed> placed_;
  collision::BoxTree tree_;
  // The pairs that a joint keeps from colliding, sorted, each with the lesser first.
  std::vector<std::pair<Entity, Entity>> joined_;
  size_t pairs_ = 0;
};

}  // namespace tactus::capi
