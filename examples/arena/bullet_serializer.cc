#include "examples/arena/bullet_serializer.h"

#include "examples/arena/projectiles.h"

namespace tactus::arena {
namespace {

// Positions in the serializer's order.
enum : uint8_t { kPosition, kVelocity, kProjectile };
// A Projectile's lanes, which go by field name.
enum : uint8_t { kDamage, kHasShooter, kShooter };

template <class T>
void CopyVector(const GhostChunk& chunk, size_t position) {
  const T* rows = chunk.Components<T>(position).data();
  chunk.CopyLane(position, 0, [rows](size_t i) { return rows[i].value.x.raw(); });
  chunk.CopyLane(position, 1, [rows](size_t i) { return rows[i].value.y.raw(); });
  chunk.CopyLane(position, 2, [rows](size_t i) { return rows[i].value.z.raw(); });
}

// Quantises straight from the components, where the generic path first turns them into lanes.
void CopyBullets(const GhostChunk& chunk) {
  CopyVector<Position>(chunk, kPosition);
  CopyVector<Velocity>(chunk, kVelocity);
  const Projectile* rows = chunk.Components<Projectile>(kProjectile).data();
  chunk.CopyLane(kProjectile, kDamage, [rows](size_t i) { return Lane{rows[i].damage}; });
  chunk.CopyLane(kProjectile, kHasShooter, [rows](size_t i) { return Lane{rows[i].shooter.has_value()}; });
  chunk.CopyLane(kProjectile, kShooter,
                 [rows](size_t i) { return static_cast<Lane>(rows[i].shooter.value_or(Entity()).id()); });
}

}  // namespace

GhostSerializer BulletSerializer() {
  return {.ghost_type = GhostTypeHash("Bullet"),
          .order = {{&TypeOf<Position>(), &TypeOf<Velocity>(), &TypeOf<Projectile>()}},
          .pre_serialize = CopyBullets};
}

}  // namespace tactus::arena
