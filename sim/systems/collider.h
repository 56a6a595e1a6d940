// The shapes of entities. docs/collision.md explains them.
#pragma once

#include <array>
#include <cstdint>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/angle.h"
#include "sim/math/vector.h"

namespace tactus::builtin {

enum class ColliderShape : uint8_t {
  kCircle,       // `radius`. In 3 dimensions it is a sphere.
  kBox,          // `size`.
  kCapsule,      // `radius` around a segment.
  kPolygon,      // 3 to 8 `points`. In 3 dimensions it is a prism, `size.z` high.
  kSegment,      // Two `points`, or `size` from one end to the other.
  kSphere,       // The same as a circle.
  kChain,        // Segments that join the ColliderPoints. In 3 dimensions they are walls, `size.z` high.
  kTiles,        // ColliderTiles, each of `size`.
  kMesh,         // ColliderTriangles between the ColliderPoints.
  kHeightField,  // ColliderHeights, `size` apart, in rows of `columns`.
};
constexpr auto EnumNames(ColliderShape) {
  return std::array{"circle", "box",   "capsule", "polygon", "segment",
                    "sphere", "chain", "tiles",   "mesh",    "height_field"};
}

inline constexpr uint32_t kAllLayers = 0xFFFF'FFFF;
// No length or coordinate of a collider is greater.
inline constexpr Fixed kMaxColliderSize = 1'000'000;

// The fields of Collider and of ColliderPart.
template <RecordRole kRole>
struct BasicCollider {
  ColliderShape shape = ColliderShape::kCircle;
  // It reports what overlaps it, and blocks nothing.
  bool sensor = false;
  // It blocks only what lands on it from above.
  bool one_way = false;
  // Its events are also sent to clients.
  bool notify = false;
  // A bit for each of 32. Two colliders meet only if each is on a layer that the other collides with.
  uint32_t layers = 1;
  uint32_t collides_with = kAllLayers;
  // Its turn about z, within the entity. Pitch and roll need 3 dimensions.
  Angle angle;
  Angle pitch;
  Angle roll;
  // It also thickens and rounds any shape but a circle, on every side.
  Fixed radius;
  Vec3 size;
  // From the entity's Position. It turns with the entity's Facing.
  Vec3 offset;
  // Mass for each unit of area.
  Fixed density = 1;
  // That of two colliders is the geometric mean of theirs.
  Fixed friction = 0.6_fx;
  // The part of its speed that a bounce keeps. That of two colliders is the greater.
  Fixed restitution;
  uint32_t columns = 0;
  List<Vec2, 8> points;

  static constexpr auto Spec() {
    using S = BasicCollider;
    return internal::SpecMaker<kRole>()(
        kRole == RecordRole::kBuffer ? "tactus.ColliderParts" : "tactus.Collider", Field("shape", &S::shape),
        Field("radius", &S::radius).Between(0, kMaxColliderSize), Field("size", &S::size),
        Field("points", &S::points), Field("columns", &S::columns), Field("offset", &S::offset),
        Field("angle", &S::angle), Field("pitch", &S::pitch), Field("roll", &S::roll),
        Field("density", &S::density).Between(0, 100'000), Field("friction", &S::friction).Between(0, 100),
        Field("restitution", &S::restitution).Between(0, 2), Field("sensor", &S::sensor),
        Field("one_way", &S::one_way), Field("layers", &S::layers), Field("collides_with", &S::collides_with),
        Field("notify", &S::notify));
  }
};

// A shape at the entity's Position, turned by its Facing. It is static unless the entity has a RigidBody.
using Collider = BasicCollider<RecordRole::kComponent>;
// The further shapes of a compound, beside its Collider. Events and hits number them from 1.
using ColliderPart = BasicCollider<RecordRole::kBuffer>;

// A corner of a chain or a mesh.
struct ColliderPoint {
  Vec3 at;

  static constexpr auto Spec() {
    return BufferSpec("tactus.ColliderPoints", Field("at", &ColliderPoint::at));
  }
};

// Three of a mesh's ColliderPoints, counted from 0.
struct ColliderTriangle {
  List<uint16_t, 3> corners;

  static constexpr auto Spec() {
    return BufferSpec("tactus.ColliderTriangles", Field("corners", &ColliderTriangle::corners));
  }
};

// A height field's z at one point. Rows run along x, and the first starts at the entity's Position.
struct ColliderHeight {
  Fixed z;

  static constexpr auto Spec() {
    return BufferSpec("tactus.ColliderHeights",
                      Field("z", &ColliderHeight::z).Between(-kMaxColliderSize, kMaxColliderSize));
  }
};

// A row of a grid of tiles, from the top. The grid's bottom left corner is at the entity's Position.
// '#' is solid, '=' a one-way platform, '/' and '\' are slopes, and '.' and ' ' are empty.
struct ColliderTileRow {
  Text<256> row;

  static constexpr auto Spec() {
    return BufferSpec("tactus.ColliderTiles", Field("row", &ColliderTileRow::row));
  }
};

}  // namespace tactus::builtin
