#include "sim/systems/collision/shape_cache.h"

#include <array>
#include <cstring>
#include <utility>

#include "sim/base/hasher.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus::internal {

template <class Source>
std::shared_ptr<const CachedShape> ShapeCache::FindOrMake(uint64_t hash, const Source& source,
                                                          int dimensions) {
  if (const auto found = shapes_.find(hash); found != shapes_.end()) return found->second;
  if (shapes_.size() >= sweep_at_) {
    std::erase_if(shapes_, [](const auto& entry) { return entry.second.use_count() == 1; });
    sweep_at_ = 2 * shapes_.size() + 8;
  }
  Result<collision::Shape> made = ShapeOf(source, dimensions);
  CachedShape cached{.hash = hash, .fault = made.status()};
  if (made.ok()) cached.shape = *std::move(made);
  return shapes_[hash] = std::make_shared<const CachedShape>(std::move(cached));
}

std::shared_ptr<const CachedShape> ShapeCache::Get(const ColliderRecords& records, int dimensions) {
  if (records.parts.size() + records.points.size() + records.triangles.size() + records.heights.size() +
          records.tiles.size() >
      0)
    return FindOrMake(records.Hash(), records, dimensions);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding that differs only costs the hash.
  if (last_shape_ == nullptr || std::memcmp(&last_collider_, &records.collider, sizeof last_collider_) != 0) {
    last_shape_ = FindOrMake(records.Hash(), records, dimensions);
    std::memcpy(&last_collider_, &records.collider, sizeof last_collider_);
  }
  return last_shape_;
}

std::shared_ptr<const CachedShape> ShapeCache::Get(const Obstacle& obstacle, int dimensions) {
  std::array<Lane, Codec<Obstacle>::kLanes> lanes;
  Codec<Obstacle>::Pack(obstacle, lanes.data());
  return FindOrMake(HashBytes({reinterpret_cast<const char*>(lanes.data()), sizeof lanes}), obstacle,
                    dimensions);
}

}  // namespace tactus::internal
