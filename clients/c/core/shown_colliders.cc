#include "clients/c/core/shown_colliders.h"

#include <algorithm>
#include <array>

#include "sim/collision/distance.h"
#include "sim/collision/manifold.h"
#include "sim/ecs/world_view.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/joint.h"
#include "sim/systems/movement.h"
#include "sim/systems/rigid_body.h"

namespace tactus::capi {
namespace {

using collision::kContactMargin;

// The convex hull of a part's core as seen from above, anticlockwise, by Andrew's monotone chain.
std::vector<Vec2> OutlineFromAbove(const collision::Shape& shape, const collision::Part& part) {
  std::vector<Vec2> points;
  for (const Vec3 corner : shape.PointsOf(part))
    points.insert(points.end(), {corner.xy(), (corner + part.extrusion).xy()});
  std::ranges::sort(points, {}, [](Vec2 point) { return std::pair(point.x, point.y); });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  if (points.size() <= 2) return points;

  // In doubles, since Fixed would round the cross product of two short edges to 0.
  const auto turns_left = [](Vec2 a, Vec2 b, Vec2 c) {
    return (b.x - a.x).ToDouble() * (c.y - b.y).ToDouble() > (b.y - a.y).ToDouble() * (c.x - b.x).ToDouble();
  };
  std::vector<Vec2> hull;
  for (int half = 0; half < 2; ++half) {
    const size_t start = hull.size();
    for (const Vec2 point : points) {
      while (hull.size() >= start + 2 && !turns_left(hull[hull.size() - 2], hull.back(), point))
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

collision::Pose DrawnPose(const netplay::DrawnWorld& world, Entity entity) {
  std::array<Lane, 1> facing{};
  world.Read(entity, TypeOf<Facing>(), facing.data());
  return {world.Position(entity), collision::Unit2::At(FromLanes<Facing>(facing).value)};
}

}  // namespace

std::shared_ptr<const internal::CachedShape> ShownColliders::ShapeOf(const netplay::DrawnWorld& world,
                                                                     Entity entity) {
  const WorldView view(*world.state);
  const auto* collider = view.Find<builtin::Collider>(entity);
  if (collider == nullptr) return nullptr;
  std::shared_ptr<const internal::CachedShape> cached =
      shapes_.Get({*collider, view.Items<builtin::ColliderPart>(entity),
                   view.Items<builtin::ColliderPoint>(entity), view.Items<builtin::ColliderTriangle>(entity),
                   view.Items<builtin::ColliderHeight>(entity), view.Items<builtin::ColliderTileRow>(entity)},
                  view.settings().dimensions);
  return cached->fault.ok() ? cached : nullptr;
}

uint64_t ShownColliders::KeyOf(const netplay::DrawnWorld& world, Entity entity) {
  const auto cached = ShapeOf(world, entity);
  return cached == nullptr ? 0 : (cached->hash >> 11) | 1;
}

std::span<const double> ShownColliders::OutlinesOf(const netplay::DrawnWorld& world, Entity entity) {
  answer_.clear();
  const auto cached = ShapeOf(world, entity);
  if (cached == nullptr) return {};
  for (const collision::Part& part : cached->shape.parts()) {
    const collision::Surface& surface = cached->shape.SurfaceOf(part);
    const std::vector<Vec2> outline = OutlineFromAbove(cached->shape, part);
    answer_.insert(answer_.end(), {surface.sensor ? 1.0 : 0.0, surface.one_way ? 1.0 : 0.0,
                                   part.radius.ToDouble(), static_cast<double>(outline.size())});
    for (const Vec2 corner : outline)
      answer_.insert(answer_.end(), {corner.x.ToDouble(), corner.y.ToDouble()});
  }
  return answer_;
}

std::span<const double> ShownColliders::FindContacts(const netplay::DrawnWorld& world, const Box& area) {
  answer_.clear();
  pairs_ = 0;
  PlaceAll(world, area);
  ListJoined(world);
  const int dimensions = world.state->content().settings().dimensions;
  for (uint32_t i = 0; i < placed_.size() && pairs_ < kMaxPairs; ++i) {
    const Placed& mover = placed_[i];
    if (!mover.moves) continue;
    tree_.ForEachTouching(mover.bounds, [&](uint32_t j) {
      const Placed& other = placed_[j];
      if (other.moves && j <= i) return;
      ++pairs_;
      if (CanTouch(world, mover, other)) AddContacts(mover, other, dimensions);
    });
  }
  return answer_;
}

void ShownColliders::PlaceAll(const netplay::DrawnWorld& world, const Box& area) {
  const WorldView view(*world.state);
  std::vector<collision::BoxTree::Item> items;
  placed_.clear();
  view.Each<With<builtin::Collider>, With<Position>, IncludePaused>([&](Entity entity) {
    Placed placed{.entity = entity, .cached = ShapeOf(world, entity), .pose = DrawnPose(world, entity)};
    if (placed.cached == nullptr) return;
    placed.bounds = internal::Grown(placed.shape().BoundsAt(placed.pose), kContactMargin / 2);
    if (!collision::Touch(placed.bounds, area)) return;
    placed.moves = view.Has<Velocity>(entity) || view.Has<builtin::RigidBody>(entity);
    items.push_back({static_cast<uint32_t>(placed_.size()), placed.bounds});
    placed_.push_back(std::move(placed));
  });
  tree_.Assign(items);
}

void ShownColliders::ListJoined(const netplay::DrawnWorld& world) {
  joined_.clear();
  WorldView(*world.state).Each<IncludePaused>([this](Entity entity, const builtin::Joint& joint) {
    if (joint.to && !joint.collide) joined_.emplace_back(std::minmax(joint.body.value_or(entity), *joint.to));
  });
  std::ranges::sort(joined_);
}

bool ShownColliders::CanTouch(const netplay::DrawnWorld& world, const Placed& a, const Placed& b) const {
  const WorldView view(*world.state);
  const std::pair<Entity, Entity> both = std::minmax(a.entity, b.entity);
  return collision::Touch(a.bounds, b.bounds) && view.ParentOf(a.entity) != b.entity &&
         view.ParentOf(b.entity) != a.entity && !std::ranges::binary_search(joined_, both);
}

void ShownColliders::AddContacts(const Placed& a, const Placed& b, int dimensions) {
  a.shape().ForEachPartNear(a.pose, b.bounds, [&](const collision::Part& of_a) {
    if (pairs_ >= kMaxPairs) return;
    const Box near = internal::Grown(a.shape().BoundsAt(of_a, a.pose), kContactMargin);
    b.shape().ForEachPartNear(b.pose, near, [&](const collision::Part& of_b) {
      ++pairs_;
      if (collision::Touch(near, b.shape().BoundsAt(of_b, b.pose))) AddContacts(a, of_a, b, of_b, dimensions);
    });
  });
}

void ShownColliders::AddContacts(const Placed& a, const collision::Part& of_a, const Placed& b,
                                 const collision::Part& of_b, int dimensions) {
  const collision::Surface& first = a.shape().SurfaceOf(of_a);
  const collision::Surface& second = b.shape().SurfaceOf(of_b);
  if (first.sensor || second.sensor || !first.layers.Meets(second.layers)) return;
  // `rise` is the upward part of the normal from `a` to `b`.
  const auto passes = [&](int32_t rise) {
    return (first.one_way && rise <= 0) || (second.one_way && rise >= 0);
  };

  if (dimensions == 3) {
    const collision::Separation found =
        collision::Separate(a.shape().Place(of_a, a.pose), b.shape().Place(of_b, b.pose), dimensions);
    if (found.distance <= kContactMargin && !passes(-found.normal.z)) AddPoint(found.point);
    return;
  }
  const collision::Manifold found = collision::Collide(a.shape(), of_a, a.pose, b.shape(), of_b, b.pose);
  if (!found.in_contact() || passes(found.normal.y)) return;
  const Vec2 point{collision::NearestWithLowBits(found.x, a.pose.position.x),
                   collision::NearestWithLowBits(found.y, a.pose.position.y)};
  if (found.first_gap <= kContactMargin.raw()) AddPoint(ToVec3(point));
  if (found.second_gap <= kContactMargin.raw())
    AddPoint(ToVec3(point + found.normal.Left() * Fixed::FromRaw(found.spread)));
}

void ShownColliders::AddPoint(Vec3 point) {
  answer_.insert(answer_.end(), {point.x.ToDouble(), point.y.ToDouble(), point.z.ToDouble()});
}

}  // namespace tactus::capi
