#include "sim/systems/movement/static_colliders.h"

#include <algorithm>
#include <optional>

#include "sim/math/spatial_grid.h"
#include "sim/systems/movement.h"
#include "sim/systems/movement/anchors.h"
#include "sim/systems/rigid_body.h"

namespace tactus::internal {
namespace {

// The obstacle that fills the same space, which is quicker to measure and can merge with its neighbours.
std::optional<Solid> AsObstacle(const collision::Convex& convex, uint16_t groups, int dimensions) {
  const Box core = collision::CoreBoundsOf(convex);
  const Vec3 size = core.max - core.min;
  if (!Grown(Box(), kMaxObstacleSize).Contains(size)) return std::nullopt;
  const Vec3 first = convex.corners[0];
  if (convex.is_point()) return Solid({ObstacleShape::kSphere, groups, convex.radius}, first, dimensions);
  if (convex.count == 2 && dimensions == 2)
    return Solid({ObstacleShape::kWall, groups, convex.radius, convex.corners[1] - first}, first, dimensions);
  const auto is_corner = [&](Vec3 p) {
    return (p.x == core.min.x || p.x == core.max.x) && (p.y == core.min.y || p.y == core.max.y) &&
           p.z == first.z;
  };
  if (convex.count != 4 || convex.extrusion.xy() != Vec2() ||
      !std::ranges::all_of(convex.points(), is_corner))
    return std::nullopt;
  return Solid({ObstacleShape::kBox, groups, convex.radius, size}, core.min + size / 2, dimensions);
}

}  // namespace

bool StaticColliders::Refresh(const WorldView& world) {
  bool changed = false;
  size_t count = 0;
  world.EachWholeChunk<With<builtin::Collider>, With<Position>, Without<Velocity>,
                       Without<builtin::RigidBody>, Without<Obstacle>,
                       IncludePaused>([&](const EntityChunk& chunk) {
    if (count == chunks_.size()) chunks_.emplace_back();
    ChunkRecord& record = chunks_[count++];
    const ChunkVersion version =
        world.VersionOf<Position, Facing, builtin::Collider, builtin::ColliderPart, builtin::ColliderPoint,
                        builtin::ColliderTriangle, builtin::ColliderHeight, builtin::ColliderTileRow>(chunk);
    if (version.SameAs(record.version) && !chunk.Has<Attached>()) return;
    record.version = version;
    Read(world, chunk);
    if (read_ == record.placed) return;
    record.placed = read_;
    changed = true;
  });
  changed = changed || count < chunks_.size();
  chunks_.resize(count);
  if (changed) MakeSolids(world.settings().dimensions);
  return changed;
}

void StaticColliders::Read(const WorldView& world, const EntityChunk& chunk) {
  read_.clear();
  const Facing* const facings = chunk.Find<Facing>();
  const Attached* const attached = chunk.Find<Attached>();
  const Parent* const parents = chunk.Find<Parent>();
  Anchors anchors(world);
  for (uint32_t row = 0; row < chunk.size(); ++row) {
    if (attached != nullptr && parents != nullptr) {
      // What a mover carries is not static, and must not stand in its way.
      const Entity anchor = anchors.Of(attached[row], parents[row]).entity;
      if (world.Has<Velocity>(anchor) || world.Has<builtin::RigidBody>(anchor)) continue;
    }
    const auto cached =
        shapes_.Get(RecordsOf(world, chunk.entities()[row], chunk.Find<builtin::Collider>()[row]),
                    world.settings().dimensions);
    if (cached->shape.solid_layers().on == 0) continue;
    read_.push_back(
        {cached, chunk.Find<Position>()[row].value, facings == nullptr ? Angle() : facings[row].value});
  }
}

void StaticColliders::MakeSolids(int dimensions) {
  solids_.clear();
  hulls_.clear();
  std::vector<uint16_t> groups_of_hulls;
  for (const ChunkRecord& record : chunks_) {
    for (const auto& [cached, position, facing] : record.placed) {
      const collision::Pose pose{dimensions == 2 ? ToVec3(position.xy()) : position,
                                 collision::Unit2::At(facing)};
      for (const collision::Part& part : cached->shape.parts()) {
        const collision::Surface& surface = cached->shape.SurfaceOf(part);
        const auto groups = static_cast<uint16_t>(surface.layers.collides_with);
        if (surface.sensor || surface.one_way || surface.layers.on == 0 || groups == 0) continue;
        const collision::Convex convex = cached->shape.Place(part, pose);
        if (const std::optional<Solid> plain = AsObstacle(convex, groups, dimensions)) {
          solids_.push_back(*plain);
        } else {
          hulls_.emplace_back(convex);
          groups_of_hulls.push_back(groups);
        }
      }
    }
  }
  for (size_t i = 0; i < hulls_.size(); ++i) solids_.emplace_back(hulls_[i], groups_of_hulls[i], dimensions);
}

}  // namespace tactus::internal
