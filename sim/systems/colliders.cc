#include "sim/systems/colliders.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/systems/collision/collider_search.h"
#include "sim/systems/lag/seen_world.h"
#include "sim/systems/movement.h"

namespace tactus::builtin {
namespace {

collision::Convex BallAt(Vec3 center, Fixed radius = 0) { return {.corners = {center}, .radius = radius}; }

Result<collision::Convex> ConvexOfQuery(const QueryShape& query, internal::ColliderIndex& index) {
  if (query.collider.shape >= ColliderShape::kChain)
    return InvalidArgument(
        "Collider: shape: a query needs a convex one, not a chain, tiles, a mesh or a height field");
  const auto cached = index.shapes().Get(internal::ColliderRecords{query.collider}, index.dimensions());
  if (!cached->fault.ok()) return cached->fault;
  return cached->shape.Place(cached->shape.parts()[0], {query.position, collision::Unit2::At(query.facing)});
}

}  // namespace

ColliderCache::ColliderCache() = default;
ColliderCache::~ColliderCache() = default;

Colliders::Colliders(WorldView world, ColliderCache& cache) : world_(world) {
  if (cache.index_ == nullptr || cache.index_->dimensions() != world.settings().dimensions)
    cache.index_ = std::make_unique<internal::ColliderIndex>();
  index_ = cache.index_.get();
  index_->Refresh(world);
}

void Colliders::Refresh() {
  index_->Refresh(world_);
  if (seen_ != nullptr) *this = SeenBy(seen_->player);
}

Colliders Colliders::SeenBy(PlayerId player) const {
  const auto seen = std::make_shared<internal::SeenColliders>();
  seen->player = player;
  const SeenWorld past(world_, player);
  world_.Each<With<LagCompensated>, IncludePaused>([&](Entity entity) {
    const std::optional<internal::ProxyId> id = index_->Find(entity);
    if (!id) return;
    seen->replaced.push_back(entity);
    const std::optional<Position> position = past.Find<Position>(entity);
    if (!position) return;
    internal::Proxy& proxy = seen->proxies.emplace_back((*index_)[*id]);
    const std::optional<Facing> facing =
        world_.Has<Collider>(entity) ? past.Find<Facing>(entity) : std::nullopt;
    proxy.pose = {position->value, collision::Unit2::At(facing.value_or(Facing()).value)};
    proxy.bounds = proxy.shape().BoundsAt(proxy.pose);
  });
  std::ranges::sort(seen->replaced);  // No two are equal.
  Colliders result = *this;
  result.seen_ = seen;
  return result;
}

internal::ColliderSearch Colliders::Search(const ColliderFilter& filter) const {
  return {*index_, seen_.get(), filter};
}

std::optional<ColliderHit> Colliders::Raycast(Vec3 from, Vec3 to, const ColliderFilter& filter) const {
  return Search(filter).FirstAlong(BallAt(from), to - from);
}

Colliders::Hits Colliders::RaycastAll(Vec3 from, Vec3 to, const ColliderFilter& filter) const {
  return Search(filter).AllAlong(BallAt(from), to - from);
}

Result<std::optional<ColliderHit>> Colliders::Cast(const QueryShape& shape, Vec3 step,
                                                   const ColliderFilter& filter) const {
  const Result<collision::Convex> solid = ConvexOfQuery(shape, *index_);
  if (!solid.ok()) return solid.status();
  return Search(filter).FirstAlong(*solid, step);
}

Result<Colliders::Hits> Colliders::CastAll(const QueryShape& shape, Vec3 step,
                                           const ColliderFilter& filter) const {
  const Result<collision::Convex> solid = ConvexOfQuery(shape, *index_);
  if (!solid.ok()) return solid.status();
  return Search(filter).AllAlong(*solid, step);
}

Result<Colliders::Hits> Colliders::Overlapping(const QueryShape& shape, const ColliderFilter& filter) const {
  const Result<collision::Convex> solid = ConvexOfQuery(shape, *index_);
  if (!solid.ok()) return solid.status();
  return Search(filter).AllTouching(*solid);
}

Colliders::Hits Colliders::Overlapping(Vec3 center, Fixed radius, const ColliderFilter& filter) const {
  return radius < 0 ? Hits() : Search(filter).AllTouching(BallAt(center, radius));
}

std::optional<ColliderHit> Colliders::Closest(Vec3 point, Fixed max_distance,
                                              const ColliderFilter& filter) const {
  return Search(filter).Nearest(BallAt(point), max_distance);
}

Result<std::optional<ColliderHit>> Colliders::Closest(const QueryShape& shape, Fixed max_distance,
                                                      const ColliderFilter& filter) const {
  const Result<collision::Convex> solid = ConvexOfQuery(shape, *index_);
  if (!solid.ok()) return solid.status();
  return Search(filter).Nearest(*solid, max_distance);
}

bool Colliders::IsSolid(Entity entity) const {
  const std::optional<internal::ProxyId> id = index_->Find(entity);
  return id && (*index_)[*id].shape().solid_layers().on != 0;
}

}  // namespace tactus::builtin
