#include "sim/systems/point_tree.h"

#include <algorithm>
#include <utility>

#include "sim/collision/box_tree.h"
#include "sim/math/spatial_grid.h"

namespace tactus::internal {

struct PointTree::NearSearch {
  Vec3 from;
  Uint128 limit;
  size_t nodes_left;
  FunctionRef<Uint128(const Leaf&)> fn;
};

void PointTree::Clear() {
  points_.clear();
  nodes_.clear();
}

void PointTree::Build(size_t leaf_size) {
  if (points_.empty()) return;
  // More than points that are spread in any usual way need, so that their moving does not allocate.
  nodes_.reserve(8 * points_.capacity() / std::max<size_t>(leaf_size, 4) + 1);
  Split(0, static_cast<uint32_t>(points_.size()), leaf_size);
}

void PointTree::Split(uint32_t first_point, uint32_t point_count, size_t leaf_size) {
  const std::span<Point> points = std::span(points_).subspan(first_point, point_count);
  BoundingBox bounds;
  Fixed max_radius;
  for (const Point& point : points) {
    bounds.Include(point.position);
    max_radius = std::max(max_radius, point.radius);
  }
  const Box& box = bounds.box;
  const size_t at = nodes_.size();
  nodes_.push_back({box, max_radius, first_point, point_count, 0});

  if (box.min == box.max) {
    std::ranges::sort(points, {}, &Point::entity);  // No two are equal.
  } else if (point_count > leaf_size) {
    // Halving the longest side bounds the depth by the bits of a position, and leaves points on both sides.
    const Gaps sides(box.min, box.max);
    const uint64_t longest = std::max({sides.x, sides.y, sides.z});
    Fixed Vec3::* const axis = longest == sides.x ? &Vec3::x : longest == sides.y ? &Vec3::y : &Vec3::z;
    const Fixed middle = box.min.*axis + Fixed::FromRaw(static_cast<int64_t>(longest / 2));
    // Unlike std::partition, this gives one order with every library, and has no branch to mispredict.
    uint32_t lower = 0;
    for (Point& point : points) {
      const bool is_lower = point.position.*axis <= middle;
      std::swap(point, points[lower]);
      lower += is_lower ? 1 : 0;
    }
    Split(first_point, lower, leaf_size);
    nodes_[at].axis = axis;
    nodes_[at].middle = middle;
    nodes_[at].upper = static_cast<uint32_t>(nodes_.size());
    Split(first_point + lower, point_count - lower, leaf_size);
  }
  nodes_[at].end = static_cast<uint32_t>(nodes_.size());
}

size_t PointTree::ForEachLeafNear(Vec3 from, Uint128 limit, size_t most,
                                  FunctionRef<Uint128(const Leaf&)> fn) const {
  NearSearch search{from, limit, most, fn};
  if (!nodes_.empty() && SquaredGapTo(0, from) <= limit) Open(0, search);
  return most - search.nodes_left;
}

void PointTree::Open(uint32_t at, NearSearch& search) const {
  if (search.nodes_left == 0) return;
  --search.nodes_left;
  const Node& node = nodes_[at];
  if (at + 1 == node.end) {
    search.limit = search.fn({PointsOf(node), node.bounds.min == node.bounds.max});
    return;
  }
  const Fixed along = search.from.*node.axis;
  const bool is_lower = along <= node.middle;
  const uint32_t own = is_lower ? at + 1 : node.upper;
  if (nodes_[own].bounds.Contains(search.from)) {
    Open(own, search);
    const uint32_t other = is_lower ? node.upper : at + 1;
    // The plane of the split rules out most far halves without a look at their nodes.
    const uint64_t to_plane = Gap(along.raw(), node.middle.raw());
    if (Product(to_plane, to_plane) <= search.limit && SquaredGapTo(other, search.from) <= search.limit)
      Open(other, search);
    return;
  }
  uint32_t nearer = at + 1;
  uint32_t farther = node.upper;
  Uint128 nearer_gap = SquaredGapTo(nearer, search.from);
  Uint128 farther_gap = SquaredGapTo(farther, search.from);
  if (farther_gap < nearer_gap) {
    std::swap(nearer, farther);
    std::swap(nearer_gap, farther_gap);
  }
  if (nearer_gap <= search.limit) Open(nearer, search);
  if (farther_gap <= search.limit) Open(farther, search);
}

void PointTree::ForEachTouching(const Box& box, FunctionRef<void(const Point&)> fn) const {
  for (uint32_t at = 0; at < nodes_.size();) {
    const Node& node = nodes_[at];
    if (!collision::Touch(Grown(node.bounds, node.max_radius), box)) {
      at = node.end;
    } else if (++at == node.end) {
      for (const Point& point : PointsOf(node)) fn(point);
    }
  }
}

}  // namespace tactus::internal
