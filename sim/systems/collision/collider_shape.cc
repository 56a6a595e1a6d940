#include "sim/systems/collision/collider_shape.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/collision/polygon.h"
#include "sim/collision/shape_builder.h"
#include "sim/collision/tile_grid.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/schema/value_check.h"
#include "sim/math/spatial_grid.h"
#include "sim/math/text.h"

namespace tactus::internal {
namespace {

using builtin::ColliderShape;
using collision::kMinThickness;

Status CheckCoordinates(std::string_view field, Vec3 v, int dimensions) {
  if (dimensions == 2 && v.z != 0) return InvalidArgument(Concat(field, ": z must be 0 in 2 dimensions"));
  if (Grown(Box(), builtin::kMaxColliderSize).Contains(v)) return {};
  return InvalidArgument(Concat(field, ": ", ToString(v), " is out of range; the limit is ",
                                ToString(builtin::kMaxColliderSize)));
}

// Adds the parts of one Collider to a shape.
class ColliderReader {
 public:
  ColliderReader(const ColliderRecords& records, const builtin::Collider& collider, uint16_t number,
                 int dimensions, collision::ShapeBuilder& builder)
      : records_(records), collider_(collider), number_(number), dimensions_(dimensions), builder_(builder) {}

  Status Read() {
    TACTUS_RETURN_IF_ERROR(CheckFields());
    Begin(collider_.one_way);
    switch (collider_.shape) {
      case ColliderShape::kCircle:
      case ColliderShape::kSphere:
        builder_.AddHull(std::array{Vec3()});
        return CheckRadius();
      case ColliderShape::kBox:
        builder_.AddBox(Vec3(), collider_.size / 2);
        return CheckSize(collider_.size, dimensions_);
      case ColliderShape::kCapsule:
        TACTUS_RETURN_IF_ERROR(CheckRadius());
        return ReadSegment();
      case ColliderShape::kSegment:
        return ReadSegment();
      case ColliderShape::kPolygon:
        return ReadPolygon();
      case ColliderShape::kChain:
        return ReadChain();
      case ColliderShape::kTiles:
        return ReadTiles();
      case ColliderShape::kMesh:
        return ReadMesh();
      case ColliderShape::kHeightField:
        break;
    }
    return ReadHeightField();
  }

 private:
  std::string_view name() const { return EnumNames(ColliderShape())[static_cast<size_t>(collider_.shape)]; }

  void Begin(bool one_way) {
    const builtin::Collider& c = collider_;
    builder_.Begin(
        {{c.layers, c.collides_with}, c.density, c.friction, c.restitution, c.sensor, one_way, number_},
        {c.offset, c.angle, c.pitch, c.roll}, c.radius);
  }

  Status CheckFields() const {
    // Systems are not held to the limits of fields, but the arithmetic of shapes is.
    const RecordValue value = ToValue(collider_);
    const auto no_prototype = [](std::string_view, uint64_t) { return false; };
    for (const FieldInfo& field : value.type->fields) {
      TACTUS_RETURN_IF_ERROR(CheckField(field, field.In(std::span(value.lanes)), {dimensions_, no_prototype})
                                 .Within(field.name));
    }
    TACTUS_RETURN_IF_ERROR(CheckCoordinates("size", collider_.size, dimensions_));
    TACTUS_RETURN_IF_ERROR(CheckCoordinates("offset", collider_.offset, dimensions_));
    for (const Vec2 point : collider_.points)
      TACTUS_RETURN_IF_ERROR(CheckCoordinates("points", ToVec3(point), 2));
    if (dimensions_ == 2 && (collider_.pitch != Angle() || collider_.roll != Angle()))
      return InvalidArgument("pitch and roll need a world of 3 dimensions");
    if (dimensions_ == 2 && collider_.shape >= ColliderShape::kMesh)
      return InvalidArgument(Concat("shape: a ", name(), " needs a world of 3 dimensions"));
    if (number_ > 0 && collider_.shape >= ColliderShape::kChain)
      return InvalidArgument(Concat("shape: only the Collider itself can be ", Quote(name())));
    const bool takes_points =
        collider_.shape >= ColliderShape::kCapsule && collider_.shape <= ColliderShape::kSegment;
    if (!takes_points && !collider_.points.empty()) {
      return InvalidArgument(
          Concat("points: the shape ", Quote(name()), " takes none here",
                 collider_.shape == ColliderShape::kChain ? ": list them in ColliderPoints" : ""));
    }
    return {};
  }

  Status CheckRadius() const {
    if (collider_.radius >= kMinThickness / 2) return {};
    return InvalidArgument(
        Concat("radius: a ", name(), " needs one of at least 0.005, not ", ToString(collider_.radius)));
  }

  Status CheckSize(Vec3 size, int axes) const {
    if (std::min({size.x, size.y, axes == 2 ? size.x : size.z}) >= kMinThickness) return {};
    return InvalidArgument(Concat("size: the shape ", Quote(name()), " needs ", axes, " sides of at least ",
                                  ToString(kMinThickness), ", not ",
                                  axes == 2 ? ToString(size.xy()) : ToString(size)));
  }

  Status CheckHeight() const {
    if (dimensions_ == 2 || collider_.size.z >= kMinThickness) return {};
    return InvalidArgument(Concat("size: in 3 dimensions a ", name(), " needs a height, as its z"));
  }

  Status ReadSegment() {
    const auto& points = collider_.points;
    if (!points.empty() && (points.size() != 2 || collider_.size != Vec3()))
      return InvalidArgument(Concat("points: a ", name(), " takes two, or else a size"));
    const std::array ends = points.empty() ? std::array{-collider_.size / 2, collider_.size / 2}
                                           : std::array{ToVec3(points[0]), ToVec3(points[1])};
    if (Distance(ends[0], ends[1]) < kMinThickness - Fixed::FromRaw(2)) {
      return InvalidArgument(Concat("a ", name(), " needs two ends at least ", ToString(kMinThickness),
                                    " apart: give its size, from one to the other, or two points"));
    }
    builder_.AddHull(ends);
    return {};
  }

  Status ReadPolygon() {
    const auto corners = collision::ConvexPolygon({collider_.points.begin(), collider_.points.end()});
    if (!corners.ok()) return corners.status().Within("points");
    builder_.AddHull(*corners, collider_.size.z);
    return CheckHeight();
  }

  Status CheckPoints() const {
    for (const builtin::ColliderPoint& point : records_.points)
      TACTUS_RETURN_IF_ERROR(CheckCoordinates("ColliderPoints", point.at, dimensions_));
    return {};
  }

  Status ReadChain() {
    TACTUS_RETURN_IF_ERROR(CheckPoints());
    size_t segments = 0;
    for (size_t from = 0, to = 1; to < records_.points.size(); ++to) {
      const std::array ends = {records_.points[from].at, records_.points[to].at};
      // A point that repeats the last adds nothing.
      if (WithinDistance(ends[0].xy(), ends[1].xy(), kMinThickness / 2)) continue;
      builder_.AddHull(ends, collider_.size.z);
      from = to;
      ++segments;
    }
    return segments > 0 ? CheckHeight()
                        : InvalidArgument("a chain needs at least two ColliderPoints that differ");
  }

  Status ReadTiles() {
    if (records_.tiles.empty()) return InvalidArgument("a grid of tiles needs the rows of ColliderTiles");
    const Vec3 tile = collider_.size == Vec3() ? Vec3{1, 1, dimensions_ - 2} : collider_.size;
    TACTUS_RETURN_IF_ERROR(CheckSize(tile, dimensions_));
    std::vector<std::string_view> rows;
    for (const builtin::ColliderTileRow& row : records_.tiles) {
      rows.push_back(row.row.view());
      const Vec3 corner{tile.x * rows.back().size(), tile.y * rows.size(), 0};
      TACTUS_RETURN_IF_ERROR(CheckCoordinates("ColliderTiles", corner, dimensions_));
    }
    TACTUS_RETURN_IF_ERROR(collision::CheckTiles(rows).Within("ColliderTiles"));
    collision::AddSolidTiles(rows, tile, builder_);
    Begin(/*one_way=*/true);
    collision::AddPlatformTiles(rows, tile, builder_);
    return {};
  }

  // A triangle with no area, as exporters leave in meshes, adds nothing.
  bool AddTriangle(Vec3 a, Vec3 b, Vec3 c) {
    if (Cross(WithLength(b - a, 1'024), WithLength(c - a, 1'024)) == Vec3()) return false;
    builder_.AddHull(std::array{a, b, c});
    return true;
  }

  Status ReadMesh() {
    TACTUS_RETURN_IF_ERROR(CheckPoints());
    const auto& points = records_.points;
    bool any = false;
    for (size_t i = 0; i < records_.triangles.size(); ++i) {
      const auto& corners = records_.triangles[i].corners;
      if (corners.size() != 3 || std::ranges::max(corners) >= points.size()) {
        return InvalidArgument(Concat("ColliderTriangles: item ", i + 1, " needs three of the ",
                                      points.size(), " ColliderPoints, which count from 0"));
      }
      any |= AddTriangle(points[corners[0]].at, points[corners[1]].at, points[corners[2]].at);
    }
    return any ? Status() : InvalidArgument("a mesh needs ColliderTriangles that have an area");
  }

  Status ReadHeightField() {
    const size_t columns = collider_.columns;
    const size_t count = records_.heights.size();
    if (columns < 2 || count % columns != 0 || count / columns < 2) {
      return InvalidArgument(
          Concat("columns: a height field needs at least two whole rows of at least two, and ", count,
                 " ColliderHeights make none with ", columns));
    }
    const Vec3 cell = collider_.size == Vec3() ? Vec3{1, 1, 0} : collider_.size;
    TACTUS_RETURN_IF_ERROR(CheckSize(cell, 2));
    const auto at = [&](size_t i) {
      return Vec3{cell.x * (i % columns), cell.y * (i / columns), records_.heights[i].z};
    };
    for (size_t i = 0; i < count; ++i) TACTUS_RETURN_IF_ERROR(CheckCoordinates("ColliderHeights", at(i), 3));
    for (size_t i = 0; i + columns < count; ++i) {
      if ((i + 1) % columns == 0) continue;
      AddTriangle(at(i), at(i + 1), at(i + columns + 1));
      AddTriangle(at(i), at(i + columns + 1), at(i + columns));
    }
    return {};
  }

  const ColliderRecords& records_;
  const builtin::Collider& collider_;
  uint16_t number_;
  int dimensions_;
  collision::ShapeBuilder& builder_;
};

template <class T>
void HashItems(std::span<const T> items, Hasher& hasher) {
  hasher.Add(items.size());
  std::array<Lane, Codec<T>::kLanes> lanes;
  for (const T& item : items) {
    Codec<T>::Pack(item, lanes.data());
    hasher.AddWords(lanes);
  }
}

}  // namespace

uint64_t ColliderRecords::Hash() const {
  Hasher hasher;
  HashItems(std::span(&collider, 1), hasher);
  HashItems(parts, hasher);
  HashItems(points, hasher);
  HashItems(triangles, hasher);
  HashItems(heights, hasher);
  HashItems(tiles, hasher);
  return hasher.Finish();
}

ColliderRecords RecordsOf(WorldView world, Entity entity, const builtin::Collider& collider) {
  return {collider,
          world.Items<builtin::ColliderPart>(entity),
          world.Items<builtin::ColliderPoint>(entity),
          world.Items<builtin::ColliderTriangle>(entity),
          world.Items<builtin::ColliderHeight>(entity),
          world.Items<builtin::ColliderTileRow>(entity)};
}

Result<collision::Shape> ShapeOf(const ColliderRecords& records, int dimensions) {
  if (records.parts.size() > kMaxColliderParts)
    return InvalidArgument(
        Concat("ColliderParts: has ", records.parts.size(), " items; the limit is ", kMaxColliderParts));
  collision::ShapeBuilder builder(dimensions);
  TACTUS_RETURN_IF_ERROR(
      ColliderReader(records, records.collider, 0, dimensions, builder).Read().Within("Collider"));
  uint16_t number = 0;
  for (const builtin::ColliderPart& part : records.parts) {
    const auto collider = FromLanes<builtin::Collider>(ToValue(part).lanes);
    const Status status = ColliderReader(records, collider, ++number, dimensions, builder).Read();
    if (!status.ok()) return status.Within(Concat("ColliderParts: item ", number));
  }
  return std::move(builder).Finish();
}

collision::Shape ShapeOf(const Obstacle& obstacle, int dimensions) {
  const builtin::Collider defaults;
  const uint32_t blocks = obstacle.groups == kAllGroups ? builtin::kAllLayers : obstacle.groups;
  collision::ShapeBuilder builder(dimensions);
  builder.Begin(
      {.layers = {defaults.layers, blocks}, .density = defaults.density, .friction = defaults.friction}, {},
      std::clamp(obstacle.radius, Fixed(), kMaxObstacleSize));
  const Vec3 size = Grown(Box(), kMaxObstacleSize).Clamp(obstacle.size);
  const Fixed endless = obstacle.shape == ObstacleShape::kSphere ? Fixed() : 2 * kMaxObstacleSize;
  if (obstacle.shape == ObstacleShape::kBox) {
    builder.AddBox(Vec3(), Vec3{Abs(size.x), Abs(size.y), Abs(size.z)} / 2);
  } else if (obstacle.shape == ObstacleShape::kWall && size.xy() != Vec2()) {
    builder.AddHull(std::array{Vec3(), ToVec3(size.xy())}, endless);
  } else {
    builder.AddHull(std::array{Vec3()}, endless);
  }
  return std::move(builder).Finish();
}

}  // namespace tactus::internal
