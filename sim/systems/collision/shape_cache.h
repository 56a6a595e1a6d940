#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

#include "sim/base/status.h"
#include "sim/collision/shape.h"
#include "sim/systems/collision/collider_shape.h"

namespace tactus::internal {

struct CachedShape {
  // It has no parts if there is a fault.
  collision::Shape shape;
  // Of the records that made it, so it is the same on every machine.
  uint64_t hash = 0;
  Status fault;
};

// Gives all the entities whose records are equal one shape.
class ShapeCache {
 public:
  std::shared_ptr<const CachedShape> Get(const ColliderRecords& records, int dimensions);
  std::shared_ptr<const CachedShape> Get(const Obstacle& obstacle, int dimensions);

 private:
  template <class Source>
  std::shared_ptr<const CachedShape> FindOrMake(uint64_t hash, const Source& source, int dimensions);

  std::unordered_map<uint64_t, std::shared_ptr<const CachedShape>> shapes_;
  // Unused shapes are dropped once there are this many in all.
  size_t sweep_at_ = 0;
  // Entities of one prototype lie together, so most have the shape of the one before.
  builtin::Collider last_collider_;
  std::shared_ptr<const CachedShape> last_shape_;
};

}  // namespace tactus::internal
