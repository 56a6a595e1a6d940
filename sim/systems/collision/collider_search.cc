#include "sim/systems/collision/collider_search.h"

#include <algorithm>
#include <tuple>

#include "sim/collision/distance.h"
#include "sim/math/spatial_grid.h"

namespace tactus::internal {
namespace {

using builtin::ColliderHit;

struct PartHit {
  // No two parts have the same.
  auto Order() const { return std::tuple(hit.distance, hit.entity, part); }

  ColliderHit hit;
  uint32_t part;
};

void KeepFirstHit(std::optional<PartHit>& first, const PartHit& next) {
  if (!first || next.Order() < first->Order()) first = next;
}

std::vector<ColliderHit> FirstHitOfEachCollider(std::vector<PartHit>& parts) {
  const auto collider = [](const PartHit& of) { return std::tuple(of.hit.entity, of.hit.collider); };
  std::ranges::sort(parts, {}, [&](const PartHit& of) { return std::tuple(collider(of), of.Order()); });
  parts.erase(std::ranges::unique(parts, {}, collider).begin(), parts.end());
  std::ranges::sort(parts, {}, &PartHit::Order);
  std::vector<ColliderHit> hits(parts.size());
  std::ranges::transform(parts, hits.begin(), &PartHit::hit);
  return hits;
}

void FlattenConvex(collision::Convex& solid) {
  for (Vec3& corner : solid.corners) corner.z = 0;
}

// A one-way surface stops what comes from outside onto a side that is within 60 degrees of level.
bool LandsFromAbove(const collision::Impact& impact, int dimensions) {
  return !impact.began_inside &&
         (dimensions == 2 ? impact.normal.y : impact.normal.z) >= collision::kUnitOne / 2;
}

}  // namespace

bool ColliderSearch::IsReplaced(const Proxy& proxy) const {
  return seen_ != nullptr && std::ranges::binary_search(seen_->replaced, proxy.entity);
}

bool ColliderSearch::Wants(const Proxy& proxy) const {
  const uint32_t layers =
      proxy.shape().solid_layers().on | (filter_.sensors ? proxy.shape().sensor_layers().on : 0);
  if ((layers & filter_.layers) == 0) return false;
  if (filter_.ignore.value_or(Entity()) != Entity() &&
      (filter_.ignore == proxy.entity || filter_.ignore == proxy.parent))
    return false;
  return !filter_.accept || filter_.accept(proxy.entity);
}

bool ColliderSearch::Wants(const collision::Surface& surface) const {
  return (surface.layers.on & filter_.layers) != 0 && (filter_.sensors || !surface.sensor);
}

template <class Fn>
void ColliderSearch::ForEachHitAlong(collision::Convex solid, Vec3 step, Fn fn) const {
  const int dimensions = index_.dimensions();
  if (dimensions == 2) {
    FlattenConvex(solid);
    step.z = 0;
  }
  step = ClampLength(step, builtin::kMaxQueryDistance);
  const Fixed length = Length(step);
  const Box box = collision::BoundsOf(solid);
  int32_t end = collision::kUnitOne;
  const auto visit = [&](const Proxy& proxy) {
    if (!Wants(proxy)) return;
    const collision::Shape& shape = proxy.shape();
    shape.ForEachPartAlong(proxy.pose, box, step, [&](const collision::Part& part) {
      const collision::Surface& surface = shape.SurfaceOf(part);
      if (!Wants(surface)) return end;
      const auto impact = collision::Cast(solid, step, shape.Place(part, proxy.pose), dimensions);
      if (!impact || (surface.one_way && !filter_.two_sided && !LandsFromAbove(*impact, dimensions)))
        return end;
      // The point of a long ray is finer than its fraction.
      const Fixed distance = solid.is_ray() && !impact->began_inside
                                 ? Distance(solid.corners[0], impact->point)
                                 : collision::Scaled(length, impact->fraction);
      const Fixed farthest = fn(PartHit{
          {proxy.entity, surface.collider, impact->began_inside, distance, impact->point, impact->normal * 1},
          shape.IndexOf(part)});
      // The trees leave more room than any rounding needs, so they lose no hit that ties.
      if (farthest < length)
        end = static_cast<int32_t>(MulDiv(farthest.raw(), collision::kUnitOne, length.raw()));
      return end;
    });
  };
  index_.ForEachAlong(box, step, [&](ProxyId id) {
    if (!IsReplaced(index_[id])) visit(index_[id]);
    return end;
  });
  if (seen_ == nullptr) return;
  const Box swept = BoxAround(box.min, box.max, SaturatingSum(box.min, step), SaturatingSum(box.max, step));
  for (const Proxy& proxy : seen_->proxies) {
    if (collision::Touch(proxy.bounds, swept)) visit(proxy);
  }
}

template <class Fn>
void ColliderSearch::ForEachHitWithin(collision::Convex solid, Fixed reach, Fn fn) const {
  if (index_.dimensions() == 2) FlattenConvex(solid);
  // A gap can round down to the reach.
  const Box box = Grown(collision::BoundsOf(solid), std::max(reach, Fixed()) + Fixed::Ratio(1, 64));
  const auto visit = [&](const Proxy& proxy) {
    if (!collision::Touch(proxy.bounds, box) || !Wants(proxy)) return;
    const collision::Shape& shape = proxy.shape();
    shape.ForEachPartNear(proxy.pose, box, [&](const collision::Part& part) {
      const collision::Surface& surface = shape.SurfaceOf(part);
      if (!Wants(surface)) return;
      const auto [gap, normal, point] =
          collision::Separate(solid, shape.Place(part, proxy.pose), index_.dimensions());
      if (gap <= reach)
        fn(PartHit{{proxy.entity, surface.collider, gap < 0, gap, point, normal * 1}, shape.IndexOf(part)});
    });
  };
  index_.ForEachNear(box, [&](ProxyId id) {
    if (!IsReplaced(index_[id])) visit(index_[id]);
  });
  if (seen_ != nullptr) std::ranges::for_each(seen_->proxies, visit);
}

std::optional<ColliderHit> ColliderSearch::FirstAlong(const collision::Convex& solid, Vec3 step) const {
  std::optional<PartHit> first;
  ForEachHitAlong(solid, step, [&](const PartHit& next) {
    KeepFirstHit(first, next);
    return first->hit.distance;
  });
  return first ? std::optional(first->hit) : std::nullopt;
}

std::vector<ColliderHit> ColliderSearch::AllAlong(const collision::Convex& solid, Vec3 step) const {
  std::vector<PartHit> parts;
  ForEachHitAlong(solid, step, [&](const PartHit& next) {
    parts.push_back(next);
    return Fixed::Max();
  });
  return FirstHitOfEachCollider(parts);
}

std::vector<ColliderHit> ColliderSearch::AllTouching(const collision::Convex& solid) const {
  std::vector<PartHit> parts;
  ForEachHitWithin(solid, 0, [&](const PartHit& next) { parts.push_back(next); });
  return FirstHitOfEachCollider(parts);
}

std::optional<ColliderHit> ColliderSearch::Nearest(const collision::Convex& solid, Fixed max_distance) const {
  max_distance = std::min(max_distance, builtin::kMaxQueryDistance);
  std::optional<PartHit> first;
  for (Fixed reach = std::min(Fixed(1), max_distance);; reach = std::min(2 * reach, max_distance)) {
    ForEachHitWithin(solid, reach, [&](const PartHit& next) { KeepFirstHit(first, next); });
    if (first) return first->hit;
    if (reach == max_distance) return std::nullopt;
  }
}

}  // namespace tactus::internal
