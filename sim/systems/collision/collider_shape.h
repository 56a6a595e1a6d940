// From records to geometry.
#pragma once

#include <cstdint>
#include <span>

#include "sim/base/status.h"
#include "sim/collision/shape.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/collider.h"
#include "sim/systems/obstacle.h"

namespace tactus::internal {

inline constexpr size_t kMaxColliderParts = 64;

// All that makes one entity's shape.
struct ColliderRecords {
  // Equal for records that make equal shapes.
  uint64_t Hash() const;

  const builtin::Collider& collider;
  std::span<const builtin::ColliderPart> parts;
  std::span<const builtin::ColliderPoint> points;
  std::span<const builtin::ColliderTriangle> triangles;
  std::span<const builtin::ColliderHeight> heights;
  std::span<const builtin::ColliderTileRow> tiles;
};

ColliderRecords RecordsOf(WorldView world, Entity entity, const builtin::Collider& collider);

// An error names the record, the field and the cause.
Result<collision::Shape> ShapeOf(const ColliderRecords& records, int dimensions);
// An obstacle is on the first layer, and collides with the layers that have the bits of its groups.
collision::Shape ShapeOf(const Obstacle& obstacle, int dimensions);

}  // namespace tactus::internal
