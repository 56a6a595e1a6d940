#include "sim/systems/spatial_index.h"

#include <algorithm>
#include <tuple>

namespace tactus {
namespace {

using internal::SaturatingSum;

// A long ray is searched in pieces of about this many cells, so that it does not search its whole box.
constexpr int kCellsPerPiece = 4;

auto OrderOf(const SpatialHit& hit) { return std::tuple(hit.distance, hit.entity); }

// How far along the segment it enters the sphere.
std::optional<Fixed> Entry(Vec3 from, Vec3 segment, Fixed length, Vec3 center, Fixed radius) {
  if (WithinDistance(from, center, radius)) return Fixed();
  if (length == 0 || !WithinDistance(from, center, SaturatingSum(length, radius))) return std::nullopt;
  const Fixed along = Dot(center - from, segment) / length;
  const Fixed off_line = Distance(from + WithLength(segment, along), center);
  if (along < 0 || off_line > radius) return std::nullopt;
  const Fixed entry = along - Sqrt((radius - off_line) * (radius + off_line));
  return entry <= length ? std::optional(std::max(entry, Fixed())) : std::nullopt;
}

}  // namespace

void SpatialQueries::Clear() {
  unsorted_.clear();
  shaped_.clear();
  colliders_.reset();
}

void SpatialQueries::Build(uint32_t rules_version, FunctionRef<builtin::Colliders()> colliders) {
  under_rules1_ = rules_version == 1;
  if (under_rules1_) shaped_.clear();
  if (!shaped_.empty()) colliders_ = colliders();
  std::erase_if(shaped_, [this](const Body& body) { return !colliders_->IsSolid(body.entity); });
  std::ranges::sort(shaped_, {}, &Body::entity);  // No two are equal.
  internal::BoundingBox bounds;
  max_radius_ = 0;
  for (const Body& body : unsorted_) {
    bounds.Include(body.position);
    max_radius_ = std::max(max_radius_, body.radius);
  }
  grid_.Reset(bounds.box, cell_size_, unsorted_.size());
  for (const Body& body : unsorted_) grid_.Insert(body.position);
  grid_.Sort();
  bodies_.resize(unsorted_.size());
  for (size_t i = 0; i < unsorted_.size(); ++i) bodies_[grid_.ranks()[i]] = unsorted_[i];
  tree_.Clear();
  grid_cost_ = 0;
}

void SpatialQueries::ForEachNear(Vec3 a, Vec3 b, Fixed margin, FunctionRef<void(const Body&)> fn) const {
  const Box box = internal::Grown(internal::BoxAround(a, b), margin);
  grid_.ForEachRangeNear(box, [&](internal::SpatialGrid::Range range) {
    for (uint32_t rank = range.begin; rank < range.end; ++rank) fn(bodies_[rank]);
  });
}

void SpatialQueries::ForEachReaching(Vec3 a, Vec3 b, Fixed margin, FunctionRef<void(const Body&)> fn) {
  // Bodies that are about as small as a cell cost the grid little.
  if (max_radius_ <= cell_size_) return ForEachNear(a, b, SaturatingSum(margin, max_radius_), fn);
  if (tree_.size() > 0) return tree_.ForEachTouching(internal::Grown(internal::BoxAround(a, b), margin), fn);
  size_t seen = 0;
  ForEachNear(a, b, SaturatingSum(margin, max_radius_), [&](const Body& body) {
    ++seen;
    fn(body);
  });
  NoteGridCost(seen);
}

void SpatialQueries::NoteGridCost(size_t bodies) {
  // In bodies looked at: a query of the tree, and building it for each body.
  constexpr size_t kQueryCost = 64;
  constexpr size_t kBuildCost = 16;
  constexpr size_t kLeafSize = 16;
  if (bodies <= kQueryCost || under_rules1_) return;
  grid_cost_ += bodies - kQueryCost;
  if (grid_cost_ / kBuildCost < bodies_.size()) return;
  tree_.Clear();
  for (const Body& body : bodies_) tree_.Add(body);
  tree_.Build(kLeafSize);
}

std::span<const SpatialHit> SpatialQueries::SortedHits() {
  std::ranges::sort(hits_, std::less(), OrderOf);  // Ties are one hit, found twice.
  hits_.erase(std::unique(hits_.begin(), hits_.end()), hits_.end());
  return hits_;
}

const SpatialQueries::Body* SpatialQueries::FindShaped(Entity entity) const {
  const auto found = std::ranges::lower_bound(shaped_, entity, {}, &Body::entity);
  return found != shaped_.end() && found->entity == entity ? &*found : nullptr;
}

builtin::ColliderFilter SpatialQueries::OnlyShaped() const {
  return {.two_sided = true, .accept = [this](Entity entity) { return FindShaped(entity) != nullptr; }};
}

std::span<const SpatialHit> SpatialQueries::FindAround(Vec3 center, Fixed radius, bool add_bodies) {
  hits_.clear();
  if (radius < 0) return {};
  const auto test = [&](const Body& body) {
    if (WithinDistance(center, body.position, add_bodies ? SaturatingSum(radius, body.radius) : radius) &&
        (!add_bodies || FindShaped(body.entity) == nullptr))
      hits_.push_back({body.entity, Distance(center, body.position)});
  };
  add_bodies ? ForEachReaching(center, center, radius, test) : ForEachNear(center, center, radius, test);
  if (add_bodies && !shaped_.empty()) {
    for (const builtin::ColliderHit& hit : colliders_->Overlapping(center, radius, OnlyShaped()))
      hits_.push_back({hit.entity, Distance(center, FindShaped(hit.entity)->position)});
  }
  return SortedHits();
}

std::span<const SpatialHit> SpatialQueries::Within(Vec3 center, Fixed radius) {
  return FindAround(center, radius, false);
}

std::span<const SpatialHit> SpatialQueries::Overlapping(Vec3 center, Fixed radius) {
  return FindAround(center, radius, true);
}

std::optional<SpatialHit> SpatialQueries::Nearest(Vec3 center, Fixed max_distance,
                                                  FunctionRef<bool(Entity)> accept) {
  if (max_distance < 0) return std::nullopt;
  if (tree_.size() > 0) return NearestInTree(center, max_distance, accept);
  size_t seen_in_all = 0;
  for (Fixed radius = std::min(cell_size_, max_distance);;
       radius = std::min(SaturatingSum(radius, radius), max_distance)) {
    std::optional<SpatialHit> best;
    size_t seen = 0;
    ForEachNear(center, center, radius, [&](const Body& body) {
      ++seen;
      if (!WithinDistance(center, body.position, max_distance)) return;
      const SpatialHit hit{body.entity, Distance(center, body.position)};
      if ((!best || OrderOf(hit) < OrderOf(*best)) && accept(hit.entity)) best = hit;
    });
    seen_in_all += seen;
    if ((best && best->distance < radius) || seen == bodies_.size() || radius == max_distance) {
      NoteGridCost(seen_in_all);
      return best;
    }
  }
}

std::optional<SpatialHit> SpatialQueries::NearestInTree(Vec3 center, Fixed max_distance,
                                                        FunctionRef<bool(Entity)> accept) const {
  std::optional<SpatialHit> best;
  const auto limit = [&] {
    // Distances are rounded, so one that is a little farther can tie.
    const uint64_t reach = static_cast<uint64_t>((best ? best->distance : max_distance).raw()) + 1;
    return internal::Product(reach, reach);
  };
  tree_.ForEachLeafNear(center, limit(), SIZE_MAX, [&](const internal::PointTree::Leaf& leaf) {
    for (const Body& body : leaf.points) {
      const SpatialHit hit{body.entity, Distance(center, body.position)};
      if (WithinDistance(center, body.position, max_distance) && (!best || OrderOf(hit) < OrderOf(*best))) {
        if (accept(hit.entity)) best = hit;
      } else if (leaf.coincident) {
        break;
      }
    }
    return limit();
  });
  return best;
}

std::span<const SpatialHit> SpatialQueries::Raycast(Vec3 from, Vec3 to) {
  hits_.clear();
  if (!shaped_.empty()) {
    for (const builtin::ColliderHit& hit : colliders_->RaycastAll(from, to, OnlyShaped()))
      hits_.push_back({hit.entity, hit.distance});
    // A compound counts once, where the segment first enters it.
    std::ranges::stable_sort(hits_, {}, &SpatialHit::entity);
    hits_.erase(std::ranges::unique(hits_, {}, &SpatialHit::entity).begin(), hits_.end());
  }
  const Vec3 segment = to - from;
  const Fixed length = Length(segment);
  const int64_t pieces = std::min((length / cell_size_ / kCellsPerPiece).FloorToInt(),
                                  static_cast<int64_t>(bodies_.size() / 8)) +
                         1;
  const auto point = [&](int64_t piece) {
    const auto part = [&](Fixed whole) { return Fixed::FromRaw(MulDiv(whole.raw(), piece, pieces)); };
    return from + Vec3{part(segment.x), part(segment.y), part(segment.z)};
  };
  // This covers all rounding. That of a short ray's length grows with the distance to a body's centre.
  const Fixed margin = Fixed::Ratio(1, 256) + (under_rules1_ ? Fixed() : Sqrt(max_radius_) / 128);
  for (int64_t piece = 0; piece < pieces; ++piece) {
    ForEachReaching(point(piece), point(piece + 1), margin, [&](const Body& body) {
      const std::optional<Fixed> entry = Entry(from, segment, length, body.position, body.radius);
      if (entry && FindShaped(body.entity) == nullptr) hits_.push_back({body.entity, *entry});
    });
  }
  return SortedHits();
}

}  // namespace tactus
